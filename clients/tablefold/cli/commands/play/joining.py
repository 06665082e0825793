"""Finding a seat, or making a match to have one in, and then playing it."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

from google.protobuf.message import Message

from tablefold._input.names import installed_game
from tablefold._input.options import fill_config
from tablefold.api.v1 import errors_pb2, match_pb2
from tablefold.api.v1.lobby_pb2 import GameInfo
from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.cli.commands.play.seat import Seat
from tablefold.cli.config import tokens
from tablefold.cli.config.connection import connect_async
from tablefold.cli.config.flag_values import bot_seat, choose_game
from tablefold.cli.failure import Failure, WrongCall
from tablefold.cli.terminal import has_terminal
from tablefold.cli.terminal.output import note
from tablefold.cli.terminal.reports import note_passes
from tablefold.cli.terminal.spectating import say_result
from tablefold.client import AccessError, AsyncClient, MatchStateError, UnavailableError
from tablefold.engine import counted, installed_games, listed
from tablefold.engine.referee.names import is_shown_as

Frontend = Callable[[Seat], Awaitable[None]]


@dataclass(frozen=True)
class Player:
    """Who asks to play, and how."""

    name: str = ""
    seat: int = 0
    invitation: str = ""
    token: str = ""
    in_lines: bool = False


@dataclass(frozen=True)
class NewMatch:
    game_id: str
    bots: int | None
    bot_level: str | None
    bot_delay: float | None
    options: list[str] | None
    config_file: Path | None
    seed: int | None


async def play_match(server: str | None, match_id: str, player: Player) -> None:
    frontend = _frontend(player)
    async with connect_async(server) as client:
        await _play(await take_seat(client, match_id, player), frontend, server)


async def play_game(server: str | None, api_key: str | None, new: NewMatch, player: Player) -> None:
    frontend = _frontend(player)
    async with AsyncExitStack() as stack:
        if server:
            client = await stack.enter_async_context(connect_async(server, api_key))
        else:
            from tablefold.cli.runtime.own_server import own_server

            installed_game(new.game_id)
            client = await stack.enter_async_context(own_server())
        await _play(await _create(client, new, player, is_temporary=not server), frontend, server)


def _frontend(player: Player) -> Frontend:
    """It is loaded before the seat is taken, since that may start a real-time game."""
    if player.in_lines or not has_terminal():
        from tablefold.cli.commands.play.lines import play_in_lines

        return play_in_lines
    from tablefold.cli.commands.play.table import Table

    return lambda seat: Table(seat).run_to_the_end()


async def take_seat(client: AsyncClient, match_id: str, player: Player) -> Seat:
    """The seat that this user already has, if it is the one that they ask for, or a new one."""
    found = await client.get_match(match_id, player.token)
    if player.token and not found.seat:
        raise Failure("That token has no seat. Leave it out to take a free one.")
    match, token = found.match, player.token
    if not token:
        kept = await _remembered(client, match_id, player)
        # An invitation may be for a second seat, or be the one that was used before.
        is_invited = player.invitation and match.settings.invitation_only
        if not kept or (is_invited and match.status == match_pb2.MATCH_STATUS_LOBBY):
            try:
                token = await _join(client, match_id, player, player.invitation)
            except MatchStateError:
                if not kept:
                    raise
        token = token or _only_one(kept)
    if token not in tokens.recall_all(match_id, "seat"):
        _remember_seat(match_id, token)
    return Seat(client, await _game(client, match.game), match_id, token, is_temporary=False)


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
        name = next((each.name for each in found.match.players if each.seat == found.seat), "")
        is_asked_for = player.seat == found.seat if player.seat else is_shown_as(player.name, name)
        if found.seat and is_asked_for:
            kept[found.seat] = token
    return kept


def _only_one(kept: dict[int, str]) -> str:
    """People may share an account, and a guess would show one of them another's hand."""
    if len(kept) > 1:
        seats = listed(str(seat) for seat in sorted(kept))
        raise WrongCall(f"You have seats {seats} in this match. Say which, with --seat or --name.")
    return next(iter(kept.values()))


async def _join(client: AsyncClient, match_id: str, player: Player, code: str) -> str:
    joined = await client.join_match(match_id, player.name, seat=player.seat, invitation_code=code)
    return joined.token


def _remember_seat(match_id: str, token: str) -> None:
    if not tokens.remember(match_id, "seat", token):
        note(f"To come back, you will need: --token {token}")


async def _game(client: AsyncClient, game_id: str) -> GameInfo:
    await client.load_types()
    return choose_game([game async for game in client.list_games()], game_id)


async def _create(
    client: AsyncClient, new: NewMatch, player: Player, *, is_temporary: bool
) -> Seat:
    game = await _game(client, new.game_id)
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
        _remember_seat(match_id, token)
        note_passes(created.spectator_token, codes)
    return Seat(client, game, match_id, token, is_temporary=is_temporary)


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


async def _play(seat: Seat, frontend: Frontend, server: str | None) -> None:
    if server:
        seat.command += f" --server {server}"
    try:
        await frontend(seat)
    except UnavailableError as error:
        if seat.is_temporary:
            raise
        raise Failure(f"{error}\n{_way_back(seat)}") from None
    if seat.now.is_over:
        say_result(seat.now.match)
    elif not (seat.is_temporary or seat.is_given_up):
        note(_way_back(seat))


def _way_back(seat: Seat) -> str:
    has_several = len(tokens.recall_all(seat.match_id, "seat")) > 1
    which = f" --seat {seat.now.seat}" if has_several and seat.now.seat else ""
    return f"Your seat is kept. Come back with: {seat.command}{which}"
