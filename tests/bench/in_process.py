"""The engine alone, with no server."""

from functools import cache
from time import perf_counter

from toy_cards import toy_pb2

from tablefold.bots import RandomBot
from tablefold.engine import find_game
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.search.headless import play, send, start_match
from tests.bench.served import MATCHES, MOVES, SPELL, WAVES, real_games

PLAYS = [toy_pb2.Play(index=index) for index in range(5)]


def play_toy(seed, moves):
    """Through the whole referee: each move is checked, decided, serialized and marked."""
    match = start_match(find_game("toy"), 2, seed, toy_pb2.Config(max_moves=moves))
    now = match.last.time_micros
    for move in range(moves):
        send(match, 1 + move % 2, PLAYS[move % 5], now + move)
    assert match.table.state.played == moves
    return match


async def headless(give_way):
    play_toy(0, MOVES)
    seconds = 0
    for first in range(0, WAVES * MATCHES, SPELL):
        await give_way()
        start = perf_counter()
        for seed in range(first, first + SPELL):
            play_toy(seed, MOVES)
        seconds += perf_counter() - start
    return {"moves_per_second": WAVES * MATCHES * MOVES / seconds}


async def folding(give_way, events=10_000, times=16):
    log, seconds = play_toy(0, events).entries_after(0), 0
    for _ in range(times):
        await give_way()
        start = perf_counter()
        FoldedMatch.load(log)
        seconds += perf_counter() - start
    return {"events_per_second": times * len(log) / seconds}


@cache
def longest_log(seeds=3):
    """Of each real game at its most players, played at random, which takes longest."""
    games = real_games()
    matches = (play(g, [RandomBot()] * g.max_players, seed) for g in games for seed in range(seeds))
    return max(matches, key=lambda match: match.seq).entries_after(0)
