"""Ratings, as a fold over results, by openskill's Plackett-Luce model."""

from typing import NamedTuple, TypeAlias

from openskill.models import PlackettLuce

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.match_pb2 import MatchInfo

_MODEL = PlackettLuce()

Key: TypeAlias = tuple[str, str]
"""A game and a player's id."""


class Strength(NamedTuple):
    name: str = ""
    mean: float = _MODEL.mu
    deviation: float = _MODEL.sigma
    matches: int = 0
    firsts: int = 0

    @property
    def rating(self) -> float:
        """What the player is all but sure to be above, so that a lucky start tops no table."""
        return self.mean - 3 * self.deviation


def rated_players(info: MatchInfo) -> list[Key]:
    """In seat order, or none if the match doesn't count."""
    keys = [(info.game, player.player_id) for player in info.players]
    counts = (
        info.settings.rated
        and not (info.seeded or info.imported or info.HasField("origin"))
        and all(player.identity == match_pb2.IDENTITY_VERIFIED for player in info.players)
        and len(set(keys)) == len(keys) == len(info.outcome.standings) > 1
    )
    return keys if counts else []


def rate(strengths: dict[Key, Strength], info: MatchInfo) -> bool:
    """Fold in a closed match. Gives whether it counts."""
    if not (keys := rated_players(info)):
        return False
    before = [strengths.get(key, Strength()) for key in keys]
    ranks = [standing.rank for standing in info.outcome.standings]
    teams = [[_MODEL.rating(each.mean, each.deviation)] for each in before]
    after = _MODEL.rate(teams, ranks=[*map(float, ranks)])
    for key, player, old, [new], rank in zip(keys, info.players, before, after, ranks, strict=True):
        firsts = old.firsts + (rank == 1)
        strengths[key] = Strength(player.name, new.mu, new.sigma, old.matches + 1, firsts)
    return True
