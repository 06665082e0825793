"""How much of the terminal a drawing may fill."""

from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult

WIDTH, HEIGHT = 78, 14
"""What a terminal of 80 by 24 leaves for a drawing."""


@dataclass(frozen=True)
class Room:
    """A drawing, which finds its room in Rich's `options.max_width` and `options.max_height`."""

    drawing: RenderableType
    width: int = WIDTH
    height: int = HEIGHT

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        room = options.update(width=min(self.width, options.max_width), height=None)
        room.max_height = self.height
        yield from console.render(self.drawing, room)
