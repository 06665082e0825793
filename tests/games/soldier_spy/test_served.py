"""Pending attacks are in the log alone, over real gRPC."""

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.bots.soldier_spy import SoldierSpyBot
from tablefold.client import AsyncClient
from tablefold.engine import Chance
from tests.support.wire import move

SEED = 1


async def play_until_a_duel_has_one_wager(client, match_id, tokens):
    bot, chance = SoldierSpyBot(), Chance.from_seed(SEED)
    while True:
        seat = (await client.get_view(match_id)).prompts[0].seat
        update = await client.get_view(match_id, tokens[seat])
        view = client.unpack(update.view)
        if view.phase == pb.PHASE_DUEL and view.attacks[0].wagers:
            return seat, view.attacks[0].wagers[0]
        listed = client.list_legal_actions(match_id, tokens[seat])
        legal = [client.unpack(each.action) async for each in listed]
        action = bot.choose(seat, view, legal, True, chance).action
        result = await client.submit(match_id, tokens[seat], move(action, update.cursor))
        assert result.HasField("accepted"), result


async def test_a_server_killed_between_two_wagers_resumes_at_the_same_prompt(start_server):
    server = start_server()
    async with AsyncClient(server.address) as client:
        match_id = (
            await client.create_match(
                "soldier-spy", players=3, seed=SEED, config=pb.Config(wagers=pb.WAGERS_DISTINCT)
            )
        ).match.match_id
        tokens = {seat: (await client.join_match(match_id, seat=seat)).token for seat in (1, 2, 3)}
        attacker, first = await play_until_a_duel_has_one_wager(client, match_id, tokens)
        before = [await client.get_view(match_id, token) for token in ("", *tokens.values())]

    server.kill()
    server.start()

    async with AsyncClient(server.address) as client:
        after = [await client.get_view(match_id, token) for token in ("", *tokens.values())]
        assert after == before
        assert [(prompt.seat, prompt.kind) for prompt in after[0].prompts] == [(attacker, "WAGER")]

        async def wager(difference):
            sent = move(pb.Wager(difference=difference), before[0].cursor)
            return await client.submit(match_id, tokens[attacker], sent)

        assert (await wager(first)).refused.reason == "BAD_VALUE"
        assert (await wager((first + 1) % 9)).accepted.seq == before[0].cursor.seq + 1
        [event] = [e async for e in client.list_events(match_id, after_seq=before[0].cursor.seq)]
        assert any(fact.Is(pb.DuelResolved.DESCRIPTOR) for fact in event.facts)
