"""The bot's own round: the attack with the best expected gain, until none is worth making.

It looks or exchanges first, where that makes for a better attack.
"""

from collections.abc import Iterator, Sequence

from google.protobuf.message import Message
from msgspec.structs import replace

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import SUIT_SPADES
from tablefold.bots.soldier_spy.beliefs import FACES, Beliefs, Spot
from tablefold.bots.soldier_spy.fights import cost_of_showing, worth
from tablefold.bots.soldier_spy.strikes import Strike, Strikes, best_of

_COST_OF_AN_EXCHANGE = 2
_STRONG_ENOUGH_TO_MOVE = 8


class Commander:
    def __init__(self, seat: int, view: pb.View) -> None:
        self._view, self._beliefs = view, Beliefs(view)
        self._strikes = Strikes(seat, self._beliefs)

    def choose(self, actions: Sequence[Message]) -> Message:
        """A plan may not be ours, as when we stand in for a person, so each step is checked."""
        if self._view.HasField("plan"):
            step = self._carry_on(self._view.plan, actions)
            return step if step is not None and _is_listed(step, actions) else pb.DropPlan()
        return next((step for step in self._openings(actions) if step in actions), pb.EndRound())

    def _best_for_each_card(self) -> list[Strike]:
        return [s for s in map(self._strikes.best_led_by, self._strikes.able) if s]

    def _openings(self, actions: Sequence[Message]) -> Iterator[Message]:
        """The best first. A search asks for the next best by leaving that out of `actions`."""
        strikes = self._best_for_each_card()
        best = best_of(strikes)
        if exchange := self._exchange(actions, best.gain if best else 0):
            yield exchange
        strikes.sort(key=lambda strike: -strike.gain)
        if self._view.config.long_variant:
            # It can't go back to an earlier stage.
            strikes.sort(key=lambda strike: strike.stage)
        elif best and (spade := self._spade_to_give_up(best, strikes)):
            yield pb.PlanLook(spade=spade.handle)
        for strike in strikes:
            yield pb.PlanAttack(lead=strike.team[0].handle, ballista=strike.ballista)

    def _carry_on(self, plan: pb.Plan, actions: Sequence[Message]) -> Message | None:
        team = tuple(self._beliefs.spots[handle] for handle in plan.cards)
        if plan.look:
            strike = best_of(self._best_for_each_card())
            return pb.Look(target=strike.target.handle) if strike and _is_blind(strike) else None
        if plan.split_target:
            strike = self._strikes.second_part(team[0], plan.split_target, plan.split_share)
        else:
            listed = {each.target for each in actions if isinstance(each, pb.DeclareAttack)}
            strike = self._strikes.best_from(team, plan.ballista, listed)
        if strike is None:
            return None
        if len(strike.team) > len(team):
            return pb.JoinAttack(card=strike.team[len(team)].handle)
        if strike.split_target != plan.split_target:
            return pb.SplitAttack(target=strike.split_target, share=strike.split_share)
        return pb.DeclareAttack(target=strike.target.handle)

    def _spade_to_give_up(self, best: Strike, strikes: list[Strike]) -> Spot | None:
        """A look before a blind attack doubles its chance of finding the face card."""
        if not _is_blind(best):
            return None

        def cost(spade: Spot) -> float:
            forgone = (each.gain for each in strikes if each.team[0].position == spade.position)
            return worth(spade, self._beliefs) + max(forgone, default=0)

        busy = {spot.position for spot in best.team}
        spades = (
            spot
            for spot in self._strikes.able
            if spot.suit == SUIT_SPADES and spot.card not in FACES and spot.position not in busy
        )
        spade = min(spades, key=cost, default=None)
        if spade and cost(spade) < best.target.face_chance * self._strikes.gain_if_face(best):
            return spade
        return None

    def _exchange(self, actions: Sequence[Message], to_beat: float) -> Message | None:
        """One that takes a card to where it has a better attack than any that we have now."""
        spots, strikes = self._beliefs.spots, self._strikes
        movers = {
            spot.handle
            for spot in strikes.fresh
            if spot.suit == SUIT_SPADES or spot.view.strength >= _STRONG_ENOUGH_TO_MOVE
        }
        gains: dict[tuple[int, int], float] = {}
        choice, best = None, (to_beat + _COST_OF_AN_EXCHANGE, 0.0)
        for action in actions:
            if not isinstance(action, pb.ExchangeCards):
                continue
            one, other = (spots[handle] for handle in action.cards)
            cost = cost_of_showing(spots[action.queen], self._beliefs) if action.queen else 0
            for comes, goes in ((one, other), (other, one)):
                if comes.handle not in movers or not strikes.has_action(goes.position):
                    continue
                if (move := (comes.handle, goes.position)) not in gains:
                    strike = strikes.best_led_by(replace(comes, position=goes.position))
                    gains[move] = strike.gain if strike and len(strike.team) == 1 else 0
                if (merit := (gains[move] - cost, -worth(goes, self._beliefs))) > best:
                    choice, best = action, merit
        return choice


def _is_blind(strike: Strike) -> bool:
    return 0 < strike.target.face_chance < 1 and not strike.split_target


def _is_listed(step: Message, actions: Sequence[Message]) -> bool:
    """A split is listed with its lowest share."""
    return (
        pb.SplitAttack(target=step.target, share=1) if isinstance(step, pb.SplitAttack) else step
    ) in actions
