"""The scheduler by itself."""

import asyncio

import pytest

from tablefold.service.scheduler import Scheduler

# A step that says it has caused this much work ends its slice, however fast the machine.
A_WHOLE_SLICE = 1.0


def steps(done, name, count):
    for _ in range(count):
        done.append(name)
        yield A_WHOLE_SLICE
    return name


async def test_owners_take_turns_however_much_work_each_has():
    scheduler, done = Scheduler(), []
    many = [scheduler.run("greedy", steps(done, "g", 2)) for _ in range(5)]
    few = [scheduler.run(name, steps(done, name, 3)) for name in "ab"]
    assert await asyncio.gather(*many, *few) == list("gggggab")
    assert "".join(done) == "gab" * 3 + "g" * 7


async def test_one_owners_pieces_of_work_take_turns_too():
    scheduler, done = Scheduler(), []
    await asyncio.gather(*(scheduler.run("owner", steps(done, name, 3)) for name in "ab"))
    assert "".join(done) == "ababab"


async def test_the_event_loop_runs_between_slices():
    scheduler, done, seen = Scheduler(), [], set()
    answer = scheduler.run("owner", steps(done, "a", 5))
    while not answer.done():
        seen.add(len(done))
        await asyncio.sleep(0)
    assert seen == {0, 1, 2, 3, 4, 5}


@pytest.mark.parametrize("begun", [0, 2])
async def test_a_cancelled_answer_drops_its_work(begun):
    scheduler, done = Scheduler(), []
    dropped = scheduler.run("owner", steps(done, "dropped", 10))
    kept = scheduler.run("owner", steps(done, "kept", 10))
    while done.count("dropped") < begun:
        await asyncio.sleep(0)
    dropped.cancel()
    assert await kept == "kept"
    assert (done.count("dropped"), done.count("kept")) == (begun, 10)


async def test_an_exception_reaches_its_caller_only():
    scheduler, done = Scheduler(), []

    def failing():
        yield A_WHOLE_SLICE
        raise ZeroDivisionError

    failed = scheduler.run("owner", failing())
    others = [scheduler.run(owner, steps(done, owner, 3)) for owner in ("owner", "other")]
    async with asyncio.timeout(20):
        with pytest.raises(ZeroDivisionError):
            await failed
        assert await asyncio.gather(*others) == ["owner", "other"]
        assert await scheduler.call("owner", lambda: "later") == "later"
