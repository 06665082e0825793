"""Reagan cards and the last chance, over real gRPC."""

import asyncio

import pytest

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.move_pb2 import Move, RaceLost
from tablefold.client import AsyncClient
from tests.support.clock import logged

SEATS = (1, 2, 3)
SHORTEST = pb.Routes(**{field.name: 6 for field in pb.Routes.DESCRIPTOR.fields})
WAIT_SECONDS = 1
BY_REACTION = match_pb2.MatchSettings(arbitration=match_pb2.ARBITRATION_REACTION, max_lag_seconds=1)


class Table:
    """Three seats, and a spectator who keeps every update."""

    async def sit_down(self, client, settings=None, **options):
        config = pb.Config(routes=SHORTEST, **options)
        created = await client.create_match("mad", players=3, config=config, settings=settings)
        self.client, self.id = client, created.match.match_id
        self.tokens = {s: (await client.join_match(self.id, seat=s)).token for s in SEATS}
        self.spectator = await client.subscribe(self.id, after=match_pb2.Cursor())
        self.updates = [await self.spectator.receive(30)]
        await self.read_until(lambda update: update.prompts)
        return self

    async def read_until(self, is_enough):
        while not (self.updates[-1].HasField("view") and is_enough(self.updates[-1])):
            self.updates.append(await self.spectator.receive(30))

    async def send(self, seat, action, **fields):
        """Quotes the last update that was read."""
        move = Move(seen=self.updates[-1].cursor, **fields)
        move.action.Pack(action)
        return await self.client.submit(self.id, self.tokens[seat], move)

    async def act(self, seat, action):
        result = await self.send(seat, action)
        assert result.HasField("accepted"), result
        await self.read_until(lambda update: update.cursor.seq >= result.accepted.seq)
        return result.accepted.seq

    async def launch(self):
        """The first player fires. Gives the nuke, its target and the third seat."""
        while self.view.phase == pb.PHASE_CHOOSING:
            taken = {seat.country for seat in self.view.seats}
            await self.act(self.view.waiting[0], pb.ChooseCountry(country=min({1, 2, 3} - taken)))
        for seat in SEATS:
            await self.act(seat, pb.FillHand(attack_cards=5))
        sender = self.view.active_seat
        own = await self.client.get_view(self.id, self.tokens[sender])
        card = self.client.unpack(own.view).seats[sender - 1].hand[0]
        target, other = (seat for seat in SEATS if seat != sender)
        return await self.act(sender, pb.Launch(card=card, target=target)), target, other

    async def reach_last_chance(self):
        """Gives the event that opened the wait, and its deadline."""
        while not self.events_with(pb.LastChanceOpened):
            await self.act(self.view.active_seat, pb.EndTurn())
        [opened] = self.events_with(pb.LastChanceOpened)
        [deadline] = {
            p.deadline_micros for u in self.updates if u.event == opened for p in u.prompts
        }
        return opened, deadline

    @property
    def view(self):
        return self.spectator.view

    def events_with(self, kind):
        events = (update.event for update in self.updates)
        return [event for event in events if any(fact.Is(kind.DESCRIPTOR) for fact in event.facts)]


@pytest.fixture
async def client(clocked):
    async with AsyncClient(clocked.server.address) as client:
        yield client


@pytest.mark.rule("M15")
@pytest.mark.parametrize("settings", [None, BY_REACTION], ids=["arrival", "reaction"])
async def test_of_two_reagan_cards_sent_at_once_one_is_spent_and_one_is_kept(
    client, clock, clocked_redis, settings
):
    table = await Table().sit_down(client, settings)
    nuke, *racers = await table.launch()
    assert table.view.active_seat not in racers
    sent = asyncio.gather(*(table.send(s, pb.PlayReagan(nuke=nuke)) for s in racers))
    await logged(clocked_redis, table, table.updates[-1].cursor.seq + 2)
    clock.advance(BY_REACTION.max_lag_seconds)
    results = await sent

    seats = {result.WhichOneof("verdict"): s for s, result in zip(racers, results, strict=True)}
    assert set(seats) == {"accepted", "race_lost"}
    winner, loser = seats["accepted"], seats["race_lost"]
    won, lost = results[racers.index(winner)].accepted, results[racers.index(loser)].race_lost
    assert (lost.seat, lost.winning_seat, lost.winning_seq) == (loser, winner, won.seq)
    await table.read_until(lambda _: table.events_with(RaceLost))
    assert f"Seat {loser} loses the race to Seat {winner}" in table.events_with(RaceLost)[0].text
    assert [seat.seat for seat in table.view.seats if not seat.has_reagan] == [winner]
    assert not table.view.nukes


@pytest.mark.rule("M16")
async def test_the_last_chance_ends_by_its_timer(client, clock):
    table = await Table().sit_down(client, last_chance_seconds=WAIT_SECONDS)
    _, target, _ = await table.launch()
    opened, deadline = await table.reach_last_chance()
    assert deadline == opened.time_micros + WAIT_SECONDS * 1_000_000

    clock.advance_to(deadline)
    await table.read_until(lambda _: table.events_with(pb.CountryHit))
    [hit] = table.events_with(pb.CountryHit)
    assert hit.kind == event_pb2.EVENT_KIND_TIMEOUT and hit.time_micros >= deadline
    assert table.view.seats[target - 1].health < 10
    assert all(seat.has_reagan for seat in table.view.seats)


@pytest.mark.rule("M16")
async def test_the_last_chance_ends_early_when_all_have_passed(client):
    table = await Table().sit_down(client, last_chance_seconds=60)
    _, target, other = await table.launch()
    _, deadline = await table.reach_last_chance()
    await table.act(target, pb.Pass())
    assert (table.view.phase, table.view.waiting) == (pb.PHASE_LAST_CHANCE, [other])

    last_pass = await table.act(other, pb.Pass())
    [hit] = table.events_with(pb.CountryHit)
    assert hit.seq == last_pass and hit.time_micros < deadline
    assert table.view.seats[target - 1].health < 10


@pytest.mark.rule("M15", "M16")
@pytest.mark.parametrize("in_time", [True, False])
async def test_a_reagan_card_that_arrives_after_the_wait_counts_if_claimed_before(
    client, clock, clocked_redis, in_time
):
    table = await Table().sit_down(client, BY_REACTION, last_chance_seconds=WAIT_SECONDS)
    nuke, target, _ = await table.launch()
    _, deadline = await table.reach_last_chance()
    clock.advance_to(deadline + 20_000)
    reaction = WAIT_SECONDS * 1_000_000 + (-1_000 if in_time else 1_000)
    sent = asyncio.create_task(
        table.send(target, pb.PlayReagan(nuke=nuke), reaction_micros=reaction)
    )
    await logged(clocked_redis, table, table.updates[-1].cursor.seq + 1)
    clock.advance(BY_REACTION.max_lag_seconds)
    result = await sent

    await table.read_until(lambda _: not table.view.nukes)
    [claim] = (u.event for u in table.updates if u.event.kind == event_pb2.EVENT_KIND_CLAIM)
    assert claim.time_micros > deadline
    own = table.view.seats[target - 1]
    if in_time:
        assert result.HasField("accepted") and (own.health, own.has_reagan) == (10, False)
    else:
        assert result.race_lost.winning_seq == table.events_with(pb.CountryHit)[0].seq
        assert own.health < 10 and own.has_reagan
