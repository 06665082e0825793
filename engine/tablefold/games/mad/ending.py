"""Hits, countries going out, and the end of the match."""

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import EVERYONE, Context, Outcome, rank
from tablefold.games.mad import alliances, nukes
from tablefold.games.mad.codes import Ending
from tablefold.games.mad.dealing import DISCARD, hand, move, shelter
from tablefold.games.mad.state import Nuke, State

_TEXTS = {
    Ending.LAST_PLAYER: "Everyone else has left the match.",
    Ending.MUTUAL_DESTRUCTION: "No country is left.",
    Ending.LAST_COUNTRY: "One country is left standing.",
    Ending.ALLIANCE: "The survivors are all allies.",
    Ending.TURN_LIMIT: "The last turn has been played.",
}


def arriving(state: State) -> list[Nuke]:
    """M10: the nukes that are about to hit, oldest first."""
    return [nuke for nuke in state.nukes.values() if nuke.distance <= 0]


def strike(state: State, context: Context) -> None:
    """M10, M11, M19"""
    while due := arriving(state):
        nuke, seat = due[0], due[0].target
        player = state.players[seat]
        damage = nukes.damage(nuke) // 2 if player.shelter else nukes.damage(nuke)
        hit = pb.CountryHit(
            seat=seat,
            nuke=nuke.id,
            sender=nuke.sender,
            damage=damage,
            sheltered=bool(player.shelter),
            health=max(0, player.health - damage),
        )
        context.emit(hit, to=EVERYONE)
        move(player.shelter, shelter(seat), DISCARD, context)
        nukes.remove(nuke, pb.FATE_HIT, context)
        if not player.health:
            context.emit(pb.CountryDestroyed(seat=seat), to=EVERYONE)
            clear_away(state, seat, context)


def clear_away(state: State, seat: int, context: Context) -> None:
    """M19"""
    player = state.players[seat]
    for nuke in [nuke for nuke in state.nukes.values() if nuke.target == seat]:
        nukes.remove(nuke, pb.FATE_NO_TARGET, context)
    move(player.cards, hand(seat), DISCARD, context)
    move(player.shelter, shelter(seat), DISCARD, context)


def reason(state: State) -> Ending | None:
    """M20, M21"""
    if len(state.resigned) == len(state.players) - 1:
        return Ending.LAST_PLAYER
    living = state.living
    if len(living) <= 1:
        return Ending.LAST_COUNTRY if living else Ending.MUTUAL_DESTRUCTION
    if alliances.win_together(state):
        return Ending.ALLIANCE
    if state.phase == pb.PHASE_TURN_ENDED and state.turns >= state.config.max_turns:
        return Ending.TURN_LIMIT
    return None


def outcome(state: State) -> Outcome | None:
    """M21"""
    if (ending := reason(state)) is None:
        return None
    by_health = ending == Ending.TURN_LIMIT
    merit = {
        seat: (0, player.lasted) if player.out else (1, player.health if by_health else 0)
        for seat, player in state.players.items()
    }
    scores = {seat: player.health for seat, player in state.players.items()}
    return rank(ending, _TEXTS[ending], scores, resigned=state.resigned, merit=merit)
