"""The batches in which a simulation's matches go to its workers."""

import pytest

from tablefold.search.workers import in_order


# Two workers get batches of one below 64 tasks, and of eight, the largest, from 256.
@pytest.mark.parametrize("tasks", [2, 63, 64, 65, 255, 256, 257, 513])
def test_each_result_comes_once_and_in_order_whatever_the_last_batch_holds(tasks):
    assert list(in_order(str, range(tasks), 2)) == [str(task) for task in range(tasks)]
