"""Players with one name, at the command line."""

import pytest

from tablefold.cli.commands.play.joining import take_seat
from tablefold.cli.config import tokens
from tablefold.cli.config.own_seats import Player
from tablefold.cli.tables.parts import seat_name
from tablefold.client import AsyncClient


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (["Alexandria", "Alexandria (2)"], ["Alexandria", "Alexandri…"]),
        (["Alexandrina", "Alexandrina (2)"], ["1:Alexand…", "2:Alexand…"]),
        (["Sam", " " * 20 + "Bo"], ["Sam", "2:Bo"]),
    ],
)
def test_names_that_are_cut_short_still_differ(names, shown):
    by_seat = dict(enumerate(names, start=1))
    assert [seat_name(seat, by_seat, 10).plain for seat in by_seat] == shown


async def test_the_second_sam_rejoins_by_the_name_that_they_gave(server):
    async with AsyncClient(server.address) as client:
        match_id = (await client.create_match("takeover", players=3)).match.match_id
        await client.join_match(match_id, "Sam")
        for _ in range(2):
            await take_seat(client, match_id, Player(name="Sam"))
        players = (await client.get_match(match_id)).match.players
    assert [player.name for player in players] == ["Sam", "Sam (2)"]
    assert len(tokens.recall_all(match_id, "seat")) == 1
