"""Setting up a finished match again, with each player one seat on."""

import hmac
from typing import NamedTuple

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.log_pb2 import Command, MatchKeyed
from tablefold.api.v1.match_pb2 import MatchSettings, Player
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine.log.codec import pack
from tablefold.engine.referee import lobby
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.requests import DECLINED
from tablefold.engine.rules.errors import MatchError
from tablefold.engine.rules.options import spell_out_former_rules


class Rematch(NamedTuple):
    first: FoldedMatch

    def is_identified(self, seat: int) -> bool:
        return bool(self.first.table.seats[seat].identity)

    def declined(self) -> Command:
        return Command(order=HostOrder(request_id=DECLINED, abort=HostOrder.Abort()))


def rematch_of(match: FoldedMatch) -> Rematch:
    table, why = match.table, ""
    if table.outcome is None:
        why = "has not ended"
    elif not table.started_seq:
        why = "never started"
    elif any(seat.removed for seat in table.seats.values()):
        why = "had a player removed"
    if why:
        raise MatchError(
            errors_pb2.ERROR_REASON_WRONG_STATUS,
            f"There can be no rematch: match {match.charter.match_id} {why}.",
        )
    return Rematch(match)


def create(rematch: Rematch, match_id: str, keyed: MatchKeyed, time_micros: int) -> FoldedMatch:
    """It has the first one's rules, host, spectators and bots, but never its seed."""
    first, settings = rematch.first, MatchSettings()
    seats = first.table.seats
    settings.CopyFrom(first.charter.settings)
    settings.players, settings.host_starts, settings.invitation_only = len(seats), False, True
    keyed.host_token_hash = first.keyed.host_token_hash
    keyed.spectator_token_hash = first.keyed.spectator_token_hash
    # They are hashes of no code, so only `join_command` leads to a seat.
    keyed.invitation_hashes.extend(
        hmac.digest(keyed.secret, b"rematch %d" % seat, "sha256") for seat in seats
    )
    config = first.codec.config(first.charter.config)
    spell_out_former_rules(config, first.game.options)
    match = lobby.create(first.game, match_id, settings, pack(config), keyed, time_micros)
    for number, seat in seats.items():
        if seat.bot:
            lobby.join(match, join_command(match, rematch, number, b""), time_micros)
    return match


def join_command(match: FoldedMatch, rematch: Rematch, old_seat: int, entropy: bytes) -> Command:
    seats = rematch.first.table.seats
    old, seat = seats[old_seat], old_seat % len(seats) + 1
    join = Command.Join(
        player=Player(
            seat=seat, name=old.name, player_id=old.player_id, bot=old.bot, identity=old.identity
        ),
        entropy=entropy,
        invitation_hash=match.keyed.invitation_hashes[seat - 1],
        reaction_seconds=old.reaction_seconds,
    )
    return Command(join=join, token_hash=old.token_hash)
