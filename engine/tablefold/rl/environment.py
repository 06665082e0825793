"""A game as a PettingZoo environment whose agents take turns."""

import operator
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from google.protobuf.message import Message
from gymnasium import spaces
from gymnasium.utils import EzPickle
from pettingzoo import AECEnv

from tablefold.engine import AnyGame, OptionError, Outcome, check_range
from tablefold.engine.log.codec import pack
from tablefold.engine.referee.lobby import configured
from tablefold.rl.draft import Draft
from tablefold.rl.observations import columns_of
from tablefold.rl.outline import outline
from tablefold.rl.survey import survey_of
from tablefold.rl.tokens import Tokens
from tablefold.search import Simulator
from tablefold.search.options import config_with

_RENDER_MODES = ("ansi", "human")
_LARGEST = np.finfo(np.float32).max
_SPAN = ("draft (lowest)", "draft (highest)")


class GameEnv(AECEnv, EzPickle):  # type: ignore[misc]
    """The agent `seat_N` plays seat N. It spells each move in one or more steps."""

    simulator: Simulator
    """The match since the last `reset`. It knows the secrets, and only the environment steps it."""
    action_names: list[str]
    """What each action index means."""

    def __init__(
        self,
        game: AnyGame | str,
        players: int = 0,
        *,
        config: Message | None = None,
        limits: Mapping[str, int] | None = None,
        max_moves: int = 10_000,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        """Options are keywords, or a `config`. `limits` sets the room for a view's lists."""
        AECEnv.__init__(self)
        named = {"limits": limits, "max_moves": max_moves, "render_mode": render_mode}
        EzPickle.__init__(self, game, players, config=config, **named, **options)
        if render_mode not in (None, *_RENDER_MODES):
            raise OptionError(f"render_mode must be 'ansi', 'human' or None, not {render_mode!r}.")
        check_range("max_moves", max_moves, 1, None)
        self.simulator = Simulator(game, players, config=config, **options)
        game, players = self.simulator.game, self.simulator.players
        whole = configured(game, pack(config_with(game, config, options)), players).value
        survey = survey_of(game, players, whole)
        self._config = game.config_type.FromString(whole)
        self._columns = columns_of(game.view_type, survey, limits or {})
        self._tokens = Tokens(game.actions, survey)
        self._max_moves, self._moves = max_moves, 0
        self._seeds = np.random.default_rng()
        self._draft: Draft | None = None
        self._seats = {f"seat_{seat}": seat for seat in range(1, players + 1)}

        self.metadata = {
            "name": game.id,
            "render_modes": list(_RENDER_MODES),
            "is_parallelizable": False,
        }
        self.render_mode, self.action_names = render_mode, self._tokens.names
        self.possible_agents = list(self._seats)
        self.agents: list[str] = []
        actions = len(self.action_names)
        self._draft_start = players + self._columns.width
        self._width = self._draft_start + actions + len(_SPAN)
        self.action_spaces: dict[str, Any] = {a: spaces.Discrete(actions) for a in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-_LARGEST, _LARGEST, (self._width,), np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self._seats
        }

    @cached_property
    def observation_names(self) -> list[str]:
        """What each column of an observation means."""
        return [
            *(f"me={seat}" for seat in self._seats.values()),
            *self._columns.names("view"),
            *(f"draft {name}" for name in self.action_names),
            *_SPAN,
        ]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        space: spaces.Space[Any] = self.action_spaces[agent]
        return space

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """A seed fixes this match and those after it. The option `simulator` gives a position."""
        game, players = self.simulator.game, self.simulator.players
        if seed is not None:
            seed = operator.index(seed)
            check_range("seed", seed, 0, 2**64 - 1)
            self._seeds = np.random.default_rng(seed)
        else:
            seed = int(self._seeds.integers(2**63))
        if (given := (options or {}).get("simulator")) is None:
            self.simulator = Simulator(game, players, seed=seed, config=self._config)
        elif (given.game.id, given.players) != (game.id, players) or given.outcome is not None:
            raise OptionError(f"simulator must be a running match of {game.id} for {players}.")
        else:
            self.simulator = given.clone()
        self.agents, self._moves = list(self._seats), 0
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, int]] = {agent: {} for agent in self.agents}
        self._go_on()

    def observe(self, agent: str) -> dict[str, Any]:
        """Made from the seat's view, and from the move that it is spelling."""
        seat = self._seats[agent]
        vector, mask = np.zeros(self._width, np.float32), np.zeros(len(self.action_names), np.int8)
        vector[seat - 1] = 1
        self._columns.write(self.simulator.view(seat), vector, len(self._seats))
        if self._draft is not None and seat == self.simulator.mover:
            mask[list(self._draft.options)] = 1
            for place, token in enumerate(self._draft.spelled, start=1):
                vector[self._draft_start + token] = place
            vector[-len(_SPAN) :] = self._draft.span or 0
        return {"observation": vector, "action_mask": mask}

    def step(self, action: Any) -> None:
        """An index that the mask allows. Any other raises `ValueError`, and changes nothing."""
        if self.agents and self._draft is None:
            self._was_dead_step(action)
            return
        draft = self._open_draft()
        if action is None or (token := operator.index(action)) not in draft.options:
            allowed = ", ".join(f"{n} {self.action_names[n]}" for n in sorted(draft.options)[:20])
            raise ValueError(f"{self.agent_selection} can't take action {action}. Try: {allowed}.")
        draft.choose(token)
        if draft.is_done:
            self.play(draft.move)

    def play(self, move: Message | None) -> None:
        """Make the selected agent's whole move, such as a bot's, in place of `step`. None waits."""
        self._open_draft()
        if move is None:
            self.simulator.pass_go()
        else:
            self.simulator.step(self.simulator.mover, move)
        self._moves += 1
        self._go_on()

    def render(self) -> str | None:
        """The table as the selected agent sees it."""
        if self.render_mode is None or not self.agents:
            return None
        names = {seat: agent for agent, seat in self._seats.items()}
        text = outline(self.simulator, self._seats[self.agent_selection], names)
        if self.render_mode == "ansi":
            return text
        print(text, end="\n\n")
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def _open_draft(self) -> Draft:
        if self._draft is None:
            raise ValueError("No match is running. Call reset().")
        return self._draft

    def _go_on(self) -> None:
        match, self._draft = self.simulator, None
        if match.outcome is not None:
            self._finish(match.outcome)
        elif self._moves >= self._max_moves:
            self.truncations = dict.fromkeys(self.agents, True)
        else:
            self.agent_selection = self.possible_agents[match.mover - 1]
            self._draft = Draft(self._tokens, match.legal_actions(match.mover), match.may_pass)
        if self.render_mode == "human":
            self.render()

    def _finish(self, outcome: Outcome) -> None:
        ranks = [standing.rank for standing in outcome.standings]
        for agent, own in zip(self.agents, outcome.standings, strict=True):
            lead = sum((own.rank < rank) - (own.rank > rank) for rank in ranks)
            self.rewards[agent] = lead / (len(ranks) - 1) if len(ranks) > 1 else float(own.score)
            self.infos[agent] = {"rank": own.rank, "score": own.score}
        self.terminations = dict.fromkeys(self.agents, True)
        self._accumulate_rewards()
