"""Every legal move can be spelled in exactly one way, and nothing else can."""

from collections import Counter

import pytest
from google.protobuf import struct_pb2

from tablefold.api.mad.v1 import mad_pb2 as mad
from tablefold.api.v1.match_pb2 import MatchSettings, Standing
from tablefold.bots import any_of, with_number
from tablefold.engine import Chance, Ranged, installed_games
from tablefold.rl import LimitError
from tablefold.rl.draft import Draft
from tablefold.rl.survey import Survey
from tablefold.rl.tokens import Tokens
from tablefold.search import Simulator


def spelled(tokens, legal, may_wait=False, start=()):
    """The move at the end of each path through the masks."""
    draft = Draft(tokens, legal, may_wait)
    for token in start:
        draft.choose(token)
    if start and draft.is_done:
        return [draft.move]
    return [m for token in draft.options for m in spelled(tokens, legal, may_wait, (*start, token))]


def counted(moves):
    return Counter((type(move), str(move)) for move in moves)


def expanded(legal):
    for each in legal:
        if isinstance(each, Ranged):
            yield from (with_number(each, number) for number in range(each.min, each.max + 1))
        else:
            yield each


def tokens_for(*actions):
    return Tokens(actions, Survey(mad.Config()))


@pytest.mark.parametrize("game", installed_games(), ids=lambda game: game.id)
def test_the_masks_lead_to_the_legal_moves(game):
    tokens, match, chance = tokens_for(*game.actions), Simulator(game), Chance.from_seed(1)
    for move in range(40):
        legal = match.legal_actions(match.mover)
        if move % 5 == 0:
            expected = [*expanded(legal), *[None] * match.may_pass]
            assert counted(spelled(tokens, legal, match.may_pass)) == counted(expected)
        match.step(match.mover, any_of(legal, chance))
        if match.outcome is not None:
            break


@pytest.mark.parametrize(
    "legal",
    [
        [Ranged(Standing(score=-20), "score", -20, 40), Standing(score=10**15)],
        [Ranged(Standing(seat=n, score=5), "seat", n, n + 2) for n in (0, 6, 30)],
        [Ranged(Standing(score=9), "score", 9, 9)],
        [Ranged(Standing(score=1), "score", 1, 1)],
        [Standing()],
        [mad.NameFaces(faces=faces) for faces in ([], [1], [1, 99], [99, 1], [1, 1])],
        [MatchSettings(labels=labels) for labels in ({}, {"a": "b"}, {"a": "c"})],
        [MatchSettings(turn_seconds=seconds) for seconds in (0, 1, 0.5, 0.25)],
    ],
)
def test_any_kind_of_value_can_be_reached(legal):
    tokens = tokens_for(Standing, mad.NameFaces, MatchSettings)
    for may_wait in (False, True):
        expected = [*expanded(legal), *[None] * may_wait]
        assert counted(spelled(tokens, legal, may_wait)) == counted(expected)


def test_a_number_in_a_huge_range_is_found_by_halving():
    tokens, wanted = tokens_for(Standing), 123_456_789
    draft = Draft(tokens, [Ranged(Standing(), "score", 0, 10**9)], may_wait=False)
    draft.choose(tokens.names.index("Standing.score=(other)"))
    for _ in range(30):
        if not draft.is_done:
            half = "lower" if wanted <= sum(draft.span) // 2 else "upper"
            draft.choose(tokens.names.index(f"({half} half)"))
    assert draft.move == Standing(score=wanted)


def test_an_action_that_is_nested_too_deeply_is_an_error():
    deep = struct_pb2.ListValue()
    deep.append([[["x"]]])
    with pytest.raises(LimitError, match="only 2 deep"):
        Draft(tokens_for(struct_pb2.ListValue), [deep], may_wait=False)
