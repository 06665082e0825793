"""What a release promises to keep: `python -m tests.release.record`, just before it is made.

Promises are only added to, and a folder of fixtures is recorded only if it is missing.
`--fixtures-only` records the missing folders, and promises nothing else.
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
from tests.release.positions import POSITIONS, SHAPES, record_forks, shapes
from tests.release.promised import HERE, JSON_SHAPES, SURFACE, TYPESCRIPT, promise
from tests.release.site_recording import record_site
from tests.release.surface import surface, typescript_surface
from tests.support.typescript import installed_project


def record_fixtures(scratch, run):
    newest = HERE / f"format-{FORMAT_VERSION}"
    site = HERE / f"site-{version('tablefold').rpartition('.')[0]}"
    for folder, record in {
        newest: lambda draft: run(record_format(draft)),
        site: lambda draft: run(record_site(draft)),
        POSITIONS: lambda draft: record_forks(newest, draft),
    }.items():
        if not folder.exists():
            # A failure must not leave half a folder, which the next run would keep.
            (draft := scratch / folder.name).mkdir()
            record(draft)
            shutil.move(draft, folder)
    promise(SHAPES, shapes())


def record_interfaces(scratch):
    buf, proto = Path(sys.executable).with_name("buf"), HERE.parents[1] / "proto"
    image = proto / "released.binpb"
    subprocess.run([buf, "breaking", proto, "--against", image], check=True)
    subprocess.run([buf, "build", proto, "--exclude-source-info", "-o", image], check=True)
    promise(SURFACE, surface())
    promise(JSON_SHAPES, json_shapes(scratch))
    promise(TYPESCRIPT, typescript_surface(installed_project(scratch / "typescript")))


def main():
    if sys.argv[1:] not in ([], ["--fixtures-only"]):
        sys.exit(__doc__)
    # One loop, open to the end: gRPC reports an error if a call outlives its own.
    with tempfile.TemporaryDirectory() as scratch, asyncio.Runner() as runner:
        record_fixtures(Path(scratch), runner.run)
        if not sys.argv[1:]:
            record_interfaces(Path(scratch))


if __name__ == "__main__":
    main()
