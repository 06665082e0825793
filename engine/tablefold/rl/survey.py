"""What a game's messages hold in practice, which their types don't say: lengths and words.

It is learnt from random play on fixed seeds, so the same rules and options always give the same.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from copy import copy
from functools import lru_cache
from itertools import count
from typing import Any

from google.protobuf.message import Message

from tablefold.bots import action_of, any_of
from tablefold.engine import AnyGame, Chance, Ranged
from tablefold.rl.messages import bytes_of, is_text, key_field_of, key_of, walk
from tablefold.search import Simulator

_MOVES = 3_000
_MOVES_OF_A_MATCH = 750
_MOVES_TO_A_LOOK = 5
_ACTIONS_OF_A_LOOK = 30
_LONGEST_WORD = 40


class Survey:
    """A view's paths are as in "seats.hand", and an action's start with its type's name."""

    def __init__(self, config: Message) -> None:
        self.lengths: defaultdict[str, set[int]] = defaultdict(set)
        """For each path in a view. A message that is not in a list has the length 1."""
        self.largest_in_an_action = 0
        self._words: defaultdict[str, set[str]] = defaultdict(set)
        self._walked: set[tuple[str, bytes]] = set()
        self._keys: defaultdict[str, dict[Hashable, Any]] = defaultdict(dict)
        self._has_repeated_keys: set[str] = set()
        self._prose: set[str] = set()
        self._not_from_config: set[str] = set()
        self._config_words: set[str] = set()
        self._config_parts = {config.DESCRIPTOR.full_name: {bytes_of(config): config}}
        for _, field, items in walk(config, "", set()):
            if is_text(field):
                self._config_words.update(text for text in items if text and isinstance(text, str))
            elif field.message_type is not None:
                parts = self._config_parts.setdefault(field.message_type.full_name, {})
                parts |= {bytes_of(item): item for item in items}

    def add_view(self, view: Message) -> None:
        for path, field, items in walk(view, "", self._walked):
            if field.is_repeated or field.message_type is not None:
                self.lengths[path].add(len(items))
            if (first := key_field_of(field)) is not None:
                keys = {key_of(item, first): copy(getattr(item, first.name)) for item in items}
                self._keys[path] |= keys
                if len(keys) < len(items):
                    self._has_repeated_keys.add(path)
            if is_text(field):
                self._add_texts(path, items)
            elif field.message_type is not None and path not in self._not_from_config:
                known = self._config_parts.get(field.message_type.full_name, {})
                if any(bytes_of(item) not in known for item in items):
                    self._not_from_config.add(path)

    def add_action(self, action: Message) -> None:
        for path, field, items in walk(action, action.DESCRIPTOR.name, self._walked):
            if is_text(field):
                self._add_texts(path, items)
            else:
                numbers = (item for item in items if isinstance(item, int))
                self.largest_in_an_action = max([self.largest_in_an_action, *numbers])

    def _add_texts(self, path: str, texts: Sequence[str]) -> None:
        for text in filter(None, texts):
            if text in self._config_words or _is_word(text):
                self._words[path].add(text)
            else:
                self._prose.add(path)

    def words_for(self, path: str) -> list[str]:
        """Those seen here and their like: one card's name here suggests that any may come."""
        own = self._words.get(path)
        if not own:
            return [] if path in self._prose else sorted(self._config_words)
        groups = (*self._words.values(), self._config_words)
        return sorted(own.union(*(group for group in groups if not own.isdisjoint(group))))

    def keys_for(self, path: str) -> dict[Any, Any]:
        """The first fields of a list's items, if they tell items apart and places don't."""
        keys, lengths = self._keys.get(path, {}), self.lengths.get(path, {0})
        is_fixed = lengths == {len(keys)}
        return {} if is_fixed or max(lengths) < 2 or path in self._has_repeated_keys else keys

    def config_parts_for(self, path: str, type_name: str) -> dict[bytes, Message]:
        """The config's messages of this type, if the path has only ever held copies of them."""
        is_copied = max(self.lengths.get(path, [0])) and path not in self._not_from_config
        return self._config_parts.get(type_name, {}) if is_copied else {}


def _is_word(text: object) -> bool:
    """A name, and not a sentence for people to read, of which there may be any number."""
    return isinstance(text, str) and 0 < len(text) <= _LONGEST_WORD and text[-1] not in ".?!"


@lru_cache(maxsize=16)
def survey_of(game: AnyGame, players: int, whole_config: bytes) -> Survey:
    config = game.config_type.FromString(whole_config)
    survey, chance, moves = Survey(config), Chance.from_seed("survey"), 0
    for seed in count():
        match = Simulator(game, players, seed=seed, config=config)
        for move in range(_MOVES_OF_A_MATCH):
            moves += 1
            if not (seat := match.mover):
                break
            legal = match.legal_actions(seat)
            if move == 0 or not chance.below(_MOVES_TO_A_LOOK):
                survey.add_view(match.view(seat))
                for each in chance.shuffled(legal)[:_ACTIONS_OF_A_LOOK]:
                    survey.add_action(action_of(each))
                    if isinstance(each, Ranged):
                        survey.largest_in_an_action = max(survey.largest_in_an_action, each.max)
            if match.may_pass and chance.below(2):
                match.pass_go()
            else:
                match.step(seat, any_of(legal, chance))
        survey.add_view(match.view(1 + seed % players))
        if moves >= _MOVES:
            break
    return survey
