"""What a release promises to keep: `python -m tests.release.record`, just before it is made.

Promises are only added to, and a folder of fixtures is recorded only if it is missing.
`--fixtures-only` records the missing folders, and promises nothing else.
All is drafted in a temporary folder first, so a run that fails changes nothing.
"""

import asyncio
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from tablefold.engine.log.formats import FORMAT_VERSION
from tests.release.formats import record_format
from tests.release.json_shapes import json_shapes
from tests.release.positions import POSITIONS, SHAPES, breaks, record_forks, shapes
from tests.release.promised import HERE, JSON_SHAPES, SURFACE, TYPESCRIPT, promise, promised
from tests.release.site_recording import record_site
from tests.release.surface import newly_required, surface, typescript_surface
from tests.support.typescript import installed_project

BUF = Path(sys.executable).with_name("buf")
PROTO = HERE.parents[1] / "proto"
IMAGE = PROTO / "released.binpb"
FORMATS_IMAGE = HERE / "contracts" / f"format-{FORMAT_VERSION}.binpb"


def refuse_breaks():
    """Once it was recorded, a newly required argument or field would pass for a released one."""
    subprocess.run([BUF, "breaking", PROTO, "--against", IMAGE], check=True)
    assert not (arguments := newly_required(promised(SURFACE), set(surface()))), arguments
    assert not (SHAPES.exists() and (fields := breaks(promised(SHAPES), set(shapes())))), fields


def draft_fixtures(scratch, run):
    """Gives a draft for each folder that is missing."""
    newest = HERE / f"format-{FORMAT_VERSION}"
    site = HERE / f"site-{version('tablefold').rpartition('.')[0]}"
    drafts = {}
    for folder, record in {
        newest: lambda draft: run(record_format(draft)),
        site: lambda draft: run(record_site(draft)),
        POSITIONS: lambda draft: record_forks(drafts.get(newest, newest), draft),
    }.items():
        if not folder.exists():
            drafts[folder] = scratch / folder.name
            drafts[folder].mkdir()
            record(drafts[folder])
    return drafts


def draft_image(draft):
    subprocess.run([BUF, "build", PROTO, "--exclude-source-info", "-o", draft], check=True)
    return draft


def interfaces(scratch):
    return {
        SURFACE: set(surface()),
        JSON_SHAPES: json_shapes(scratch),
        TYPESCRIPT: typescript_surface(installed_project(scratch / "typescript")),
    }


def main():
    if sys.argv[1:] not in ([], ["--fixtures-only"]):
        sys.exit(__doc__)
    refuse_breaks()
    # One loop, open to the end: gRPC reports an error if a call outlives its own.
    with tempfile.TemporaryDirectory() as name, asyncio.Runner() as runner:
        drafts = draft_fixtures(scratch := Path(name), runner.run)
        promises = {SHAPES: set(shapes())}
        if not sys.argv[1:]:
            images = [IMAGE] if FORMATS_IMAGE.exists() else [IMAGE, FORMATS_IMAGE]
            drafts |= {image: draft_image(scratch / image.name) for image in images}
            promises |= interfaces(scratch)
        for place, draft in drafts.items():
            shutil.move(draft, place)
    for file, lines in promises.items():
        promise(file, lines)


if __name__ == "__main__":
    main()
