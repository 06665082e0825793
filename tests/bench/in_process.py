"""The engine alone, with no server."""

from functools import cache
from time import perf_counter

from toy_cards import toy_pb2

from tablefold.bots import RandomBot
from tablefold.engine import find_game, installed_games
from tablefold.engine.match import Match
from tablefold.testing.headless import play, send, start_match

PLAYS = [toy_pb2.Play(index=index) for index in range(5)]


def play_toy(seed, moves):
    """Through the whole referee: each move is checked, decided, serialized and marked."""
    match = start_match(find_game("toy"), 2, seed, toy_pb2.Config(max_moves=moves))
    now = match.last.time_micros
    for move in range(moves):
        send(match, 1 + move % 2, PLAYS[move % 5], now + move)
    assert match.table.state.played == moves
    return match


def headless(matches=100, moves=100):
    play_toy(0, moves)
    start = perf_counter()
    for seed in range(matches):
        play_toy(seed, moves)
    return {"moves_per_second": matches * moves / (perf_counter() - start)}


def folding(events=20_000):
    log = play_toy(0, events).entries_after(0)
    start = perf_counter()
    Match.load(log)
    return {"events_per_second": len(log) / (perf_counter() - start)}


@cache
def longest_log(seeds=3):
    """Of each real game at its most players, played at random, which takes longest."""
    games = [game for game in installed_games() if game.id != "toy"]
    matches = (play(g, [RandomBot()] * g.max_players, seed) for g in games for seed in range(seeds))
    return max(matches, key=lambda match: match.seq).entries_after(0)
