from tablefold.api.v1.cards_pb2 import PlayingCard
from tablefold.engine.kit import once_a_view


def test_a_view_is_read_once_and_the_next_afresh():
    reads = []

    @once_a_view
    def rank_in(view):
        reads.append(view.rank)
        return view.rank

    one, two = PlayingCard(rank=1), PlayingCard(rank=2)
    assert [rank_in(view) for view in (one, one, two, two, one)] == [1, 1, 2, 2, 1]
    assert reads == [1, 2, 1]
