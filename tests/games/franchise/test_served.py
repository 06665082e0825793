"""Sealed plays and secret stock, over real gRPC."""

import asyncio

import pytest

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.api.v1.match_pb2 import Cursor, Viewer
from tablefold.client import AccessError, AsyncClient

SEATS = range(1, 7)
SPECTATOR = 0


class Table:
    """Six players and a spectator, each of whom keeps every update that they are sent."""

    def __init__(self, client, match_id, tokens, subscriptions):
        self.client, self.match_id, self.tokens = client, match_id, tokens
        self.subscriptions = subscriptions
        self.updates = {viewer: [] for viewer in subscriptions}

    async def read_until(self, is_enough):
        for viewer, updates in self.updates.items():
            while not updates or not is_enough(updates[-1]):
                updates.append(await self.subscriptions[viewer].receive(30))

    async def act_at_once(self, seats, pick=0):
        """All quote the same event. Gives what each seat sent."""
        last = {seat: self.updates[seat][-1] for seat in seats}
        assert len({update.cursor.seq for update in last.values()}) == 1
        chosen = {seat: last[seat].legal_actions.actions[pick] for seat in seats}
        results = await asyncio.gather(
            *(self.subscriptions[seat].act(chosen[seat], seen=last[seat]) for seat in seats)
        )
        assert [result.WhichOneof("verdict") for result in results] == ["accepted"] * len(seats)
        seq = max(result.accepted.seq for result in results)
        await self.read_until(lambda update: update.cursor.seq >= seq and update.HasField("view"))
        return {seat: self.client.unpack(legal.action) for seat, legal in chosen.items()}

    def facts(self, viewer, kind):
        packed = (fact for update in self.updates[viewer] for fact in update.event.facts)
        return [self.client.unpack(fact) for fact in packed if fact.Is(kind.DESCRIPTOR)]

    def others_seen_by(self, viewer):
        """Every other seat, in every view that this viewer was sent."""
        views = (self.client.unpack(u.view) for u in self.updates[viewer] if u.HasField("view"))
        return [seat for view in views for seat in view.seats if seat.seat != viewer]

    def movers_seen_by(self, viewer):
        return {u.event.seat for u in self.updates[viewer] if u.event.HasField("move")}


@pytest.fixture
async def table(server):
    async with AsyncClient(server.address) as client:
        config = pb.Config(rounds=2, invest_every=1)
        match_id = (await client.create_match("franchise", players=6, config=config)).match.match_id
        tokens = {SPECTATOR: ""}
        for seat in SEATS:
            tokens[seat] = (await client.join_match(match_id, seat=seat)).token
        subscriptions = {
            viewer: await client.subscribe(match_id, token, after=Cursor())
            for viewer, token in tokens.items()
        }
        table = Table(client, match_id, tokens, subscriptions)
        await table.read_until(lambda update: update.prompts and update.HasField("view"))
        yield table


@pytest.mark.rule("F5")
async def test_six_plays_sent_at_once_all_stand_and_are_revealed_together(table):
    sent = await table.act_at_once(SEATS)
    plays = {seat: pb.Play(card=action.card, square=action.square) for seat, action in sent.items()}
    for viewer, updates in table.updates.items():
        sealed = {fact.seat: fact for fact in table.facts(viewer, pb.PlaySealed)}
        assert sealed == {
            seat: pb.PlaySealed(seat=seat, play=plays[seat] if seat == viewer else None)
            for seat in SEATS
        }
        assert {fact.seat: fact.play for fact in table.facts(viewer, pb.PlayRevealed)} == plays
        reveals = [
            u for u in updates if any(f.Is(pb.PlayRevealed.DESCRIPTOR) for f in u.event.facts)
        ]
        assert reveals == [updates[-1]]


@pytest.mark.rule("F5")
async def test_no_play_is_visible_to_anyone_else_before_the_reveal(table):
    await table.act_at_once(SEATS[:-1])
    for viewer, token in table.tokens.items():
        own = {viewer} & {*SEATS[:-1]}
        assert table.movers_seen_by(viewer) == own
        assert {f.seat for f in table.facts(viewer, pb.PlaySealed) if f.HasField("play")} == own
        assert {u.event.seat for u in table.updates[viewer] if " on " in u.event.text} == own
        for seat in table.others_seen_by(viewer):
            assert not seat.HasField("sealed_play") and not seat.HasField("last_play")
            assert seat.hand == pb.Cards(action_count=5, location_count=5)
        listed = [event async for event in table.client.list_events(table.match_id, token)]
        assert listed == [u.event for u in table.updates[viewer] if u.HasField("event")]
    with pytest.raises(AccessError):
        await table.client.get_view(table.match_id, table.tokens[6], viewer=Viewer(seat=1))


@pytest.mark.rule("F15")
async def test_portfolios_and_investments_stay_hidden_until_the_end(table):
    await table.act_at_once(SEATS)
    await table.act_at_once(SEATS[:3], pick=0)
    await table.act_at_once(SEATS[3:], pick=-1)
    await table.act_at_once(SEATS)
    await table.act_at_once(SEATS[:-1], pick=0)
    for viewer in table.tokens:
        own = {viewer} - {SPECTATOR}
        assert table.movers_seen_by(viewer) == own
        assert {f.seat for f in table.facts(viewer, pb.PortfolioDealt) if f.holdings} == own
        choices = table.facts(viewer, pb.InvestmentChosen)
        assert len(choices) == 11
        assert {fact.seat for fact in choices if fact.company} == own - {6}
        assert not any(s.holdings or s.worth_dollars for s in table.others_seen_by(viewer))
        assert not table.facts(viewer, pb.PortfolioRevealed)

    await table.act_at_once([6], pick=-1)
    for viewer in table.tokens:
        for shown in (
            table.facts(viewer, pb.PortfolioRevealed),
            table.subscriptions[viewer].view.seats,
        ):
            stocks = [sum(held.stocks for held in seat.holdings) for seat in shown]
            assert stocks == [5, 5, 5, 4, 4, 3]
