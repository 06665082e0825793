"""How a simulation's matches go to its workers."""

import pytest

from tablefold.search.workers import in_order


@pytest.mark.parametrize("tasks", [2, 257])
def test_each_result_comes_once_and_in_order(tasks):
    assert list(in_order(str, range(tasks), 2)) == [str(task) for task in range(tasks)]
