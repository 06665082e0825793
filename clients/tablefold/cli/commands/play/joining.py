"""Finding a seat, or making a match to have one in, and then playing it."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from google.protobuf.message import Message

from tablefold._input.game_files import is_game_file
from tablefold._input.names import installed_game
from tablefold._input.options import fill_config
from tablefold.api.v1 import errors_pb2, match_pb2
from tablefold.api.v1.lobby_pb2 import GameInfo
from tablefold.api.v1.match_pb2 import MatchInfo, MatchSettings
from tablefold.cli.commands.play.seat import Seat
from tablefold.cli.config import guests, tokens
from tablefold.cli.config.connection import connect_async
from tablefold.cli.config.flag_values import bot_seat, choose_game
from tablefold.cli.failure import Failure, WrongCall
from tablefold.cli.terminal import has_terminal
from tablefold.cli.terminal.output import note
from tablefold.cli.terminal.reports import note_passes, server_flag
from tablefold.cli.terminal.spectating import say_result
from tablefold.client import AccessError, AsyncClient, MatchStateError, UnavailableError
from tablefold.engine import counted, installed_games, listed
from tablefold.engine.referee.names import is_shown_as

T = TypeVar("T")
Frontend = Callable[[Seat], Awaitable[None]]


@dataclass(frozen=True)
class Player:
    """Who asks to play, and how."""

    name: str = ""
    seat: int = 0
    invitation: str = ""
    token: str = ""
    in_lines: bool = False
    player_token: str = ""


@dataclass(frozen=True)
class NewMatch:
    game_id: str
    bots: int | None
    bot_level: str | None
    bot_delay: float | None
    options: list[str] | None
    config_file: Path | None
    seed: int | None


async def play_match(
    server: str | None, api_key: str | None, match_id: str, player: Player
) -> None:
    frontend = _frontend(player)
    player = await as_seated_guest(server, match_id, player)
    async with connect_async(server, api_key, player_token=player.player_token) as client:
        await play_seat(await take_seat(client, match_id, player), frontend, server)


async def play_game(server: str | None, api_key: str | None, new: NewMatch, player: Player) -> None:
    frontend = _frontend(player)
    if is_game_file(new.game_id):
        new = replace(new, game_id=installed_game(new.game_id).id)
    async with AsyncExitStack() as stack:
        if server:
            client = connect_async(server, api_key, player_token=player.player_token)
            await stack.enter_async_context(client)
        else:
            from tablefold.cli.runtime.own_server import own_server

            installed_game(new.game_id)
            client = await stack.enter_async_context(own_server())
        await play_seat(
            await _create(client, new, player, is_temporary=not server), frontend, server
        )


def _frontend(player: Player) -> Frontend:
    """It is loaded before the seat is taken, since that may start a real-time game."""
    if player.in_lines or not has_terminal():
        from tablefold.cli.commands.play.lines import play_in_lines

        return play_in_lines
    from tablefold.cli.commands.play.table import play_at_table

    return play_at_table


def frontend_if_wanted(player: Player, *, as_json: bool) -> Frontend | None:
    """For a command that gets a seat, and whose caller may be a script that only wants the id."""
    if as_json and player.in_lines:
        raise WrongCall("--json prints the match and exits, so it can't go with --lines.")
    return _frontend(player) if player.in_lines or (has_terminal() and not as_json) else None


async def as_seated_guest(server: str | None, match_id: str, player: Player) -> Player:
    """Signed in as this user's guest who has the seat that they ask for, if there is one."""
    if player.player_token or player.token or not guests.known(server):
        return player
    async with connect_async(server) as client:
        match = (await client.get_match(match_id)).match
    seated = guests.seated_in(server, match).items()
    asked_for = {seat: guest for seat, guest in seated if _is_asked_for(player, match, seat)}
    return replace(player, player_token=_only_one(asked_for).token) if asked_for else player


async def own_token(client: AsyncClient, match_id: str, player: Player) -> str:
    """The token of the seat that this user has, which is empty if signing in is enough."""
    if player.token or (await client.get_match(match_id)).seat:
        return player.token
    if kept := await _remembered(client, match_id, player):
        return _only_one(kept)
    raise Failure(f"You have no such seat in match {match_id}. Give --token or --player-token.")


async def take_seat(client: AsyncClient, match_id: str, player: Player) -> Seat:
    """The seat that this user already has, if it is the one that they ask for, or a new one."""
    found = await client.get_match(match_id, player.token)
    if player.token and not found.seat:
        raise Failure("That token has no seat. Leave it out to take a free one.")
    match, token = found.match, player.token
    if not found.seat:
        kept = await _remembered(client, match_id, player)
        # An invitation may be for a second seat, or be the one that was used before.
        is_invited = player.invitation and match.settings.invitation_only
        is_another = is_invited or player.player_token
        if kept and not (is_another and match.status == match_pb2.MATCH_STATUS_LOBBY):
            token = _only_one(kept)
        else:
            try:
                token = await _join(client, match_id, player, player.invitation)
            except MatchStateError:
                if not kept:
                    raise
                token = _only_one(kept)
    _remember_token(match_id, token)
    return Seat(client, await game_info(client, match.game), match_id, token, is_temporary=False)


async def _remembered(client: AsyncClient, match_id: str, player: Player) -> dict[int, str]:
    """The token of each of this user's seats that fits what they ask for."""
    kept = {}
    for token in tokens.recall_all(match_id, "seat"):
        try:
            found = await client.get_match(match_id, token)
        except AccessError as error:
            if error.reason != errors_pb2.ERROR_REASON_TOKEN_INVALID:
                raise
            continue
        # Whoever signs in as one player must not be shown the hand of another who did.
        is_anothers = player.player_token and any(
            each.identity for each in found.match.players if each.seat == found.seat
        )
        if found.seat and not is_anothers and _is_asked_for(player, found.match, found.seat):
            kept[found.seat] = token
    return kept


def _is_asked_for(player: Player, match: MatchInfo, seat: int) -> bool:
    name = next((each.name for each in match.players if each.seat == seat), "")
    return player.seat == seat if player.seat else is_shown_as(player.name, name)


def _only_one(kept: dict[int, T]) -> T:
    """People may share an account, and a guess would show one of them another's hand."""
    if len(kept) > 1:
        seats = listed(str(seat) for seat in sorted(kept))
        raise WrongCall(f"You have seats {seats} in this match. Say which, with --seat or --name.")
    return next(iter(kept.values()))


async def _join(client: AsyncClient, match_id: str, player: Player, code: str) -> str:
    joined = await client.join_match(match_id, player.name, seat=player.seat, invitation_code=code)
    return joined.token


def remember_seat(seat: Seat) -> None:
    if not seat.is_temporary:
        _remember_token(seat.match_id, seat.token)
        if seat.host_token and not tokens.recall(seat.match_id, "host"):
            tokens.remember(seat.match_id, "host", seat.host_token)


def _remember_token(match_id: str, token: str) -> None:
    is_new = token and token not in tokens.recall_all(match_id, "seat")
    if is_new and not tokens.remember(match_id, "seat", token):
        note(f"To come back, you will need: --token {token}")


async def game_info(client: AsyncClient, game_id: str) -> GameInfo:
    await client.load_types()
    return choose_game([game async for game in client.list_games()], game_id)


async def _create(
    client: AsyncClient, new: NewMatch, player: Player, *, is_temporary: bool
) -> Seat:
    game = await game_info(client, new.game_id)
    config: Message = client.message_type(game.config_type)()
    installed = next((each for each in installed_games() if each.id == game.game), None)
    settings = fill_config(config, installed, new.options, new.config_file)
    bot_seats = _seat_bots(game, settings, new.bots, player.seat)
    if is_temporary:
        if len(bot_seats) + 1 < settings.players:
            raise WrongCall("Nobody else could join this match. Give more --bots, or --server.")
        settings.invitation_only = settings.host_starts = False
    bots = [bot_seat(new.bot_level, new.bot_delay, seat) for seat in bot_seats]
    created = await client.create_match(
        game.game, config=config, settings=settings, seed=new.seed, bots=bots
    )
    match_id = created.match.match_id
    codes = {each.seat: each.code for each in created.invitations}
    token = await _join(client, match_id, player, codes.pop(player.seat or 1, ""))
    if not is_temporary:
        tokens.remember(match_id, "host", created.host_token)
        _remember_token(match_id, token)
        note_passes(created.spectator_token, codes)
    return Seat(
        client, game, match_id, token, is_temporary=is_temporary, host_token=created.host_token
    )


def _seat_bots(game: GameInfo, settings: MatchSettings, bots: int | None, own: int) -> list[int]:
    """Settle the number of players, and give the highest seats but the player's to the bots."""
    if not settings.players:
        settings.players = game.min_players if bots is None else bots + 1
        if not game.min_players <= settings.players <= game.max_players:
            counts = dict.fromkeys([str(game.min_players - 1), str(game.max_players - 1)])
            raise WrongCall(f"For {game.game}, --bots must be {' to '.join(counts)}, not {bots}.")
    players = settings.players
    if own > players or (bots or 0) >= players:
        wanted = f"no seat {own}" if own > players else f"no room for you and {bots} bots"
        raise WrongCall(f"A match of {counted(players, 'player')} has {wanted}.")
    highest = min(players, game.max_players)
    return [seat for seat in range(highest, 0, -1) if seat != (own or 1)][:bots]


async def play_seat(seat: Seat, frontend: Frontend, server: str | None) -> None:
    """Play the match, and then each rematch that the player agrees to."""
    seat.server_flag = server_flag(server)
    try:
        await frontend(seat)
        while seat.rematch is not None:
            say_result(seat.now.match)
            remember_seat(seat := seat.at_rematch(seat.rematch))
            await frontend(seat)
    except UnavailableError as error:
        if seat.is_temporary:
            raise
        raise Failure(f"{error}\n{_way_back(seat, server)}") from None
    if seat.now.is_over:
        say_result(seat.now.match)
    elif not (seat.is_temporary or seat.is_given_up):
        note(_way_back(seat, server))


def _way_back(seat: Seat, server: str | None) -> str:
    own = [*tokens.recall_all(seat.match_id, "seat"), *guests.seated_in(server, seat.now.match)]
    has_several = len(own) > 1
    which = f" --seat {seat.now.seat}" if has_several and seat.now.seat else ""
    kept = "The match is paused, and your" if tokens.is_left_paused(seat.match_id) else "Your"
    return f"{kept} seat is kept. Come back with: {seat.command}{which}"
