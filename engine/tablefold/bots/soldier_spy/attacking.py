"""The bot's own round: the attack with the best expected gain, until none is worth making."""

from collections.abc import Iterable, Sequence

from google.protobuf.message import Message

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import RANK_JACK, SUIT_DIAMONDS, SUIT_HEARTS
from tablefold.bots.soldier_spy.beliefs import Beliefs, Clues, Spot, plain_strength
from tablefold.bots.soldier_spy.fights import FACE_WORTH, Assault, Fighter, gains

_WORTH_OF_AN_ACTION = 3
_CHANCE_PAST_A_JACK = 0.2


class Commander:
    def __init__(self, seat: int, view: pb.View) -> None:
        self._seat, self._view, self._beliefs = seat, view, Beliefs(view)
        self._spots = spots = self._beliefs.spots
        spared = {seat, *(each.seat for each in view.seats if each.resigned)}
        living = [spot for spot in spots.values() if not spot.view.dead]
        self._enemies = [spot for spot in living if spot.seat not in spared]
        jacks = (spot for spot in self._enemies if spot.view.card.rank == RANK_JACK)
        self._warded = {jack.seat for jack in jacks if not jack.view.tapped}
        place = list(view.order).index(seat) + 1
        self._order = [*view.order[place:], *view.order[:place]]
        self._boldness = self._boldness_now(living)

    def _boldness_now(self, living: list[Spot]) -> float:
        """Whoever would lose the count must make something die before a stalemate."""
        view = self._view
        if not view.quiet_turns or len(living) < len(self._spots):
            return 0
        counts = dict.fromkeys((each.seat for each in view.seats if each.commanders), 0.0)
        for spot in (spot for spot in living if spot.seat in counts):
            odds = self._beliefs.odds(spot.clues)
            counts[spot.seat] += sum(plain_strength(card) * p for card, p in odds)
        ours = counts.pop(self._seat, 0)
        if all(ours > theirs + 1e-6 for theirs in counts.values()):
            return 0
        return _WORTH_OF_AN_ACTION if view.quiet_turns == 1 else FACE_WORTH

    def choose(self, actions: Sequence[Message]) -> Message:
        if self._view.HasField("plan"):
            return self._carry_on(actions)
        best: tuple[tuple[int, float], Message] = (-pb.STAGE_LOOKS, 0), pb.EndRound()
        for action in actions:
            if isinstance(action, pb.PlanAttack):
                lead = self._spots[action.lead]
                stage = _stage(lead, action.ballista)
                gain, _ = self._best([lead], action.ballista, self._in_reach(lead, stage))
                # The long variant can't go back to an earlier stage.
                merit = (-stage if self._view.config.long_variant else 0, gain)
                if gain > 0 and stage >= self._view.stage and merit > best[0]:
                    best = merit, action
        return best[1]

    def _carry_on(self, actions: Sequence[Message]) -> Message:
        plan, spots = self._view.plan, self._spots
        targets = [spots[each.target] for each in actions if isinstance(each, pb.DeclareAttack)]
        if not targets:
            return pb.DropPlan()
        team = [spots[handle] for handle in plan.cards]
        most, target = self._best(team, plan.ballista, targets)
        choice: Message = pb.DeclareAttack(target=target)
        for action in actions:
            if isinstance(action, pb.JoinAttack):
                helper = spots[action.card]
                if helper.view.suit == SUIT_HEARTS:
                    shared = [t for t in targets if t.position != helper.position]
                else:
                    near = self._in_reach(helper, pb.STAGE_HAND_TO_HAND)
                    shared = [t for t in targets if t in near]
                gain, _ = self._best([*team, helper], plan.ballista, shared)
                is_free = helper.position == team[0].position and not self._view.config.long_variant
                gain -= 0.01 if is_free else _WORTH_OF_AN_ACTION
                if gain > most:
                    most, choice = gain, action
        return choice

    def _in_reach(self, lead: Spot, stage: int) -> list[Spot]:
        by_hand = stage == pb.STAGE_HAND_TO_HAND
        if not by_hand and self._view.effect != pb.EFFECT_FOG:
            return self._enemies
        unit = self._view.seats[self._seat - 1].units[lead.position - 1]
        reach = {(place.seat, place.position) for place in unit.reach}
        near = [spot for spot in self._enemies if (spot.seat, spot.position) in reach]
        if by_hand and lead.view.suit == SUIT_DIAMONDS:
            return [spot for spot in near if not spot.view.attacked_by_diamond]
        return near

    def _best(self, team: list[Spot], ballista: int, targets: Iterable[Spot]) -> tuple[float, int]:
        """The greatest expected gain, and its target's handle."""
        view, lead = self._view, team[0]
        blind = Assault(
            tuple(Fighter(spot.clues.card, spot.view.suit, spot.view.strength) for spot in team),
            lead_is_shown=lead.view.shown,
            target_is_known=False,
            is_shot=ballista != 0,
            underdogs=view.config.underdogs,
            effect=view.effect,
            effect_suit=view.environment.suit,
            boldness=self._boldness,
        )
        against = gains(blind), gains(blind._replace(target_is_known=True))
        is_spell = _stage(lead, ballista) == pb.STAGE_SPELLS
        expected: dict[Clues, float] = {}
        best = float("-inf"), 0
        for target in targets:
            clues = target.clues
            if clues not in expected:
                table = against[clues.card != 0]
                # Rounded, because Python versions sum floats differently.
                expected[clues] = round(sum(table[c] * p for c, p in self._beliefs.odds(clues)), 9)
            gain = expected[clues]
            if is_spell and target.seat in self._warded:
                gain *= _CHANCE_PAST_A_JACK
            # Among equals, the next player to move is the greatest threat.
            gain -= 1e-4 * self._order.index(target.seat)
            best = max(best, (gain, target.view.handle))
        return best


def _stage(lead: Spot, ballista: int) -> int:
    if ballista:
        return pb.STAGE_SHOTS
    return pb.STAGE_SPELLS if lead.view.suit == SUIT_HEARTS else pb.STAGE_HAND_TO_HAND
