"""A drawing is told how much of the terminal it has."""

from rich.text import Text

from tablefold.cli.tables.parts import Sized
from tablefold.cli.terminal.widgets import Frame
from tests.cli.piloting import screen_of, shown


def full(width, height):
    return Text("\n".join([f"{width} by {height}".ljust(width - 1, ".") + "|"] * height))


async def test_a_drawing_grows_with_the_terminal_and_all_of_it_is_seen():
    frame = Frame()
    async with frame.run_test(size=(80, 24)) as pilot:
        frame.show_drawing(Sized(full))
        for size, (width, height) in {
            (80, 24): (78, 14),
            (160, 50): (110, 31),
            (100, 40): (98, 22),
            (112, 24): (78, 14),
        }.items():
            await pilot.resize_terminal(*size)
            await shown(frame, f"{width} by {height}")
            await pilot.pause()
            assert screen_of(frame).count(full(width, 1).plain[-width + 12 :]) == height


async def test_a_drawing_that_is_too_tall_is_scrolled_by_keys():
    frame = Frame()
    async with frame.run_test(size=(80, 24)) as pilot:
        frame.show_drawing(Text("\n".join(f"row {n}" for n in range(1, 18))))
        await shown(frame, "row 14")
        assert "row 17" not in screen_of(frame)
        await pilot.press("shift+down")
        await shown(frame, "row 17")
