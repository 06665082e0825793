"""The frames that we join from parts are those that protobuf itself would write."""

import pytest

from tablefold.api.v1.move_pb2 import MoveResult
from tablefold.api.v1.play_pb2 import Delivery, PlayResponse, Update, WatchResponse
from tablefold.bots import sensible_bot
from tablefold.engine import installed_games, wire
from tablefold.engine.present.position import whole_update
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.search.headless import play

EDGES = [0, 1, 127, 128, 4096, 4097, 16_383, 16_384, 2**21]


def joined(delivery):
    update, result = delivery.update.SerializeToString(), delivery.result.SerializeToString()
    fields = wire.delivery(update, result, caught_up=delivery.caught_up)
    return wire.frame(delivery.subscription_id, fields)


def assert_as_plain(*deliveries):
    ours = b"".join(map(joined, deliveries))
    for response in (PlayResponse, WatchResponse):
        assert ours == response(deliveries=deliveries).SerializeToString()


@pytest.mark.parametrize("game", installed_games(), ids=lambda game: game.id)
def test_every_update_of_a_whole_match_for_every_viewer(game):
    log = play(game, [sensible_bot(game.id)] * game.min_players, seed=1).entries_after(0)
    match = FoldedMatch.load(log[:1])
    for entry in log[1:]:
        match.fold(entry)
        assert_as_plain(
            *(
                Delivery(
                    subscription_id=viewer * match.seq,
                    update=whole_update(match, viewer),
                    result=MoveResult(accepted=match.cursor) if viewer == match.last.seat else None,
                    caught_up=match.seq % 3 == 0,
                )
                for viewer in (0, *match.table.seats)
            )
        )


@pytest.mark.parametrize("number", [*EDGES, 2**32 - 1])
def test_any_subscription_id(number):
    assert_as_plain(Delivery(subscription_id=number, update=Update()))


@pytest.mark.parametrize("edge", EDGES)
def test_lengths_on_each_side_of_an_edge(edge):
    for size in range(max(1, edge - 16), edge + 2):
        assert_as_plain(Delivery(update=Update(event={"text": "x" * size})))
        assert_as_plain(Delivery(update=Update(), result=MoveResult(request_id="x" * size)))


def test_large_numbers_are_not_kept():
    kept = len(wire._SUBSCRIPTION_ID)
    assert len({wire.frame(number, b"") for number in range(4097, 5097)}) == 1000
    assert len(wire._SUBSCRIPTION_ID) == kept
