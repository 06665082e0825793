"""The host's orders: who gave one, and carrying it out."""

from tablefold.api.v1 import errors_pb2, event_pb2
from tablefold.api.v1.log_pb2 import Command, SeatKeyed
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine.log.hashes import token_hash
from tablefold.engine.referee.draft import Cause, Draft
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.lobby import abort, add_bot, configured, require_status, start, vacate
from tablefold.engine.referee.requests import (
    ABANDONED,
    BY_OPERATOR,
    DECLINED,
    RESERVED,
    SCENE_ENDS,
    require_callers_id,
)
from tablefold.engine.referee.table import ENDED, LOBBY, PAUSED, PLAYING
from tablefold.engine.rules.audience import EVERYONE, NOBODY
from tablefold.engine.rules.errors import MatchError, invalid


def hosts_order(order: HostOrder) -> Command:
    require_callers_id(order.request_id)
    return Command(order=order)


def operators_order(order: HostOrder) -> Command:
    """The order in the host's name, but marked so that every viewer is told whose it was."""
    command = Command(order=order)
    command.order.request_id = BY_OPERATOR + token_hash(order.request_id)[:16].hex()
    return command


def abandonment(request_id: str) -> Command:
    """The order, in the host's name, with which a server ends a match that everyone has left."""
    return Command(order=HostOrder(request_id=ABANDONED + request_id, abort=HostOrder.Abort()))


def obey(match: FoldedMatch, command: Command, cause: Cause) -> None:
    order = command.order
    match order.WhichOneof("kind"):
        case "start":
            _start_early(match, cause)
        case "pause":
            require_status(match, "pause", PLAYING)
            _require_unrated(match, order, "pause")
            with Draft(match, event_pb2.EVENT_KIND_PAUSED, cause) as draft:
                draft.emit(event_pb2.MatchPaused(), to=EVERYONE)
        case "resume":
            require_status(match, "resume", PAUSED)
            with Draft(match, event_pb2.EVENT_KIND_RESUMED, cause) as draft:
                draft.emit(event_pb2.MatchResumed(), to=EVERYONE)
        case "remove":
            require_status(match, "remove a player", LOBBY, PLAYING, PAUSED)
            _require_unrated(match, order, "remove a player from")
            _require_player(match, order.remove.seat)
            vacate(match, order.remove.seat, cause, removed=True)
        case "replace_token":
            _replace_token(match, order.replace_token.seat, command.token_hash, cause)
        case "abort":
            require_status(match, "abort", LOBBY, PLAYING, PAUSED)
            _require_unrated(match, order, "abort")
            abort(match, cause, "ABORTED", _why_aborted(order.request_id))
        case "mute" | "unmute" | "add_bot" if match.format.version == 1:
            raise invalid("This match was made by an earlier release, and can't take that order.")
        case "mute":
            _mute(match, order.mute.seat, cause, muted=True)
        case "unmute":
            _mute(match, order.unmute.seat, cause, muted=False)
        case "add_bot":
            require_status(match, "add a bot", LOBBY)
            add_bot(match, order.add_bot, cause)
        case _:
            raise invalid(
                "The order is empty. Set start, pause, resume, remove, replace_token, abort, mute,"
                " unmute or add_bot."
            )


def _mute(match: FoldedMatch, seat: int, cause: Cause, *, muted: bool) -> None:
    require_status(match, "mute or unmute", LOBBY, PLAYING, PAUSED, ENDED)
    occupant = match.table.seats.get(seat)
    if occupant is None or occupant.bot:
        raise invalid(f"No person sits in seat {seat}.")
    if occupant.muted == muted:
        raise invalid(f"Seat {seat} is {'already' if muted else 'not'} muted.")
    name = match.table.player(seat).name
    with Draft(match, event_pb2.EVENT_KIND_MUTED, cause) as draft:
        draft.emit(event_pb2.PlayerMuted(seat=seat, name=name, muted=muted), to=EVERYONE)


def _require_unrated(match: FoldedMatch, order: HostOrder, what: str) -> None:
    """A host may also be a player, and would never need to lose."""
    is_hosts = not order.request_id.startswith(RESERVED)
    if is_hosts and match.charter.settings.rated and match.table.status != LOBBY:
        raise MatchError(
            errors_pb2.ERROR_REASON_NOT_ALLOWED,
            f"The host can't {what} a rated match once it has started.",
        )


def _why_aborted(request_id: str) -> str:
    if request_id == DECLINED:
        return "The rematch was declined."
    if request_id == SCENE_ENDS:
        return "The scene goes no further."
    if request_id.startswith(ABANDONED):
        return "The match was abandoned."
    return f"The {'operator' if request_id.startswith(BY_OPERATOR) else 'host'} aborted the match."


def _start_early(match: FoldedMatch, cause: Cause) -> None:
    require_status(match, "start", LOBBY)
    game, players = match.game, len(match.table.seats)
    if match.given is not None and players < (seats := match.charter.settings.players):
        raise MatchError(
            errors_pb2.ERROR_REASON_WRONG_STATUS,
            f"Can't start: the position is for {seats} players, and there are {players}.",
        )
    if players < game.min_players:
        raise MatchError(
            errors_pb2.ERROR_REASON_WRONG_STATUS,
            f"Can't start: {game.id} needs {game.min_players} players, and has {players}.",
        )
    # The config was checked for a full table, and must also suit this one.
    configured(game, match.charter.config, players)
    start(match, cause)


def _replace_token(match: FoldedMatch, seat: int, token_hash: bytes, cause: Cause) -> None:
    require_status(match, "replace a token", LOBBY, PLAYING, PAUSED)
    _require_player(match, seat)
    occupant = match.table.seats[seat]
    if occupant.bot:
        raise invalid(f"The server plays seat {seat}: it has no token.")
    if occupant.identity:
        raise MatchError(
            errors_pb2.ERROR_REASON_NOT_ALLOWED,
            f"Seat {seat} is held by its player's identity, which takes them back to it.",
        )
    taken = (match.keyed.host_token_hash, match.keyed.spectator_token_hash, b"")
    if token_hash in taken or match.table.tokens.get(token_hash, 0) not in (0, seat):
        raise invalid("That token is already in use in this match. Make a new one.")
    with Draft(match, event_pb2.EVENT_KIND_TOKEN_REPLACED, cause) as draft:
        draft.emit(event_pb2.TokenReplaced(seat=seat), to=EVERYONE)
        draft.emit(SeatKeyed(seat=seat, token_hash=token_hash, entropy=occupant.entropy), to=NOBODY)


def _require_player(match: FoldedMatch, seat: int) -> None:
    occupant = match.table.seats.get(seat)
    if occupant is None or occupant.resigned:
        raise invalid(f"Nobody is playing in seat {seat}.")
