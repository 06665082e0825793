"""The table of ratings."""

from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import Connection, bindparam, delete, func, insert, select

from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.api.v1.players_pb2 import PlayerRating
from tablefold.service.archive.rating_fold import Key, Strength, rate, rated_players
from tablefold.service.archive.schema import ratings

_DELETE = delete(ratings).where(
    ratings.c.game == bindparam("old_game"), ratings.c.player_id == bindparam("old_player_id")
)


def add_results(connection: Connection, infos: Sequence[MatchInfo]) -> None:
    """Under the writers' lock, in the order of the results."""
    strengths = strengths_of(connection, {key for info in infos for key in rated_players(info)})
    old = [{"old_game": game, "old_player_id": player.encode()} for game, player in strengths]
    for info in infos:
        rate(strengths, info)
    if old:
        connection.execute(_DELETE, old)
    add(connection, strengths.items())


def clear(connection: Connection) -> None:
    connection.execute(delete(ratings))


def add(connection: Connection, strengths: Iterable[tuple[Key, Strength]]) -> None:
    rows = [
        each._asdict()
        | {"game": game, "player_id": player.encode()}
        | {"name": each.name.encode(), "rating": each.rating}
        for (game, player), each in strengths
    ]
    if rows:
        connection.execute(insert(ratings), rows)


def strengths_of(connection: Connection, keys: Collection[Key]) -> dict[Key, Strength]:
    strengths = {}
    for game in {game for game, _ in keys}:
        players = [player.encode() for each, player in keys if each == game]
        wanted = select(ratings).where(ratings.c.game == game, ratings.c.player_id.in_(players))
        for row in connection.execute(wanted):
            strengths[game, row.player_id.decode()] = Strength(
                row.name.decode(), row.mean, row.deviation, row.matches, row.firsts
            )
    return strengths


def leaderboard(
    connection: Connection, game: str, player_id: str, start: int, count: int
) -> list[PlayerRating]:
    wanted = select(ratings).where(ratings.c.game == game)
    if player_id:
        wanted = wanted.where(ratings.c.player_id == player_id.encode())
    best_first = wanted.order_by(ratings.c.rating.desc(), ratings.c.player_id.desc())
    page: list[PlayerRating] = []
    for place, row in enumerate(connection.execute(best_first.offset(start).limit(count)).all()):
        if not page:
            better = select(func.count()).where(
                ratings.c.game == game, ratings.c.rating > row.rating
            )
            rank = connection.execute(better).scalar_one() + 1
        elif row.rating != page[-1].rating:
            rank = start + place + 1
        page.append(
            PlayerRating(
                rank=rank,
                player_id=row.player_id.decode(),
                name=row.name.decode(),
                rating=row.rating,
                mean=row.mean,
                deviation=row.deviation,
                matches=row.matches,
                firsts=row.firsts,
            )
        )
    return page
