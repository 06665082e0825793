"""Makes the README's picture: `python -m tests.cli.table_picture`, from the project's root."""

import os
import re
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tablefold.cli.runtime.event_loop import run
from tablefold.cli.runtime.own_server import own_server
from tests.cli.piloting import against_bots, press_any, sitting_at, until

PICTURE = Path(__file__).parents[2] / "docs" / "table.svg"
ROUND = 12


async def take_picture():
    async with own_server() as client:
        match_id = await against_bots(client, "franchise", 3, seed=4)
        async with sitting_at(client, match_id, name="Ada") as (table, pilot):
            chance = Random(1)

            def is_only_one_left():
                return [prompt.seat for prompt in table.on_screen.update.prompts] == [1]

            await until(is_only_one_left)
            while table.seat.now.view.round < ROUND:
                await press_any(table, pilot, chance)
                await until(is_only_one_left)
            await pilot.pause()
            picture = table.export_screenshot(title="tablefold play franchise --bots 3")
    # The export names a font on the web, which a reader's browser would fetch.
    picture = re.sub(r"\s*(@font-face \{.*?\}|<!--.*?-->)", "", picture, flags=re.DOTALL)
    picture = picture.replace("Fira Code", "Menlo, DejaVu Sans Mono, Consolas")
    return re.sub(r"[ \t]+\n", "\n", picture)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ["TABLEFOLD_STATE_DIR"] = folder
        PICTURE.write_text(run(take_picture()), "utf-8")
