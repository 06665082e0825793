"""The `tablefold` command, but appending whatever the head is: the harness must notice."""

import hashlib

from tablefold.cli import main
from tablefold.service.store.logs import _APPEND

CHANGES = {
    "refusal = compare(log,": "refusal = count == 0 and compare(log,",
    # Redis would refuse an id that it has had, which is a head check of its own.
    "log, id_of(seq)": "log, id_of(redis.call('XLEN', log) + 1)",
}

for old, new in CHANGES.items():
    assert _APPEND.source.count(old) == 1, f"append.lua has changed: {old}"
    _APPEND.source = _APPEND.source.replace(old, new)
_APPEND.sha = hashlib.sha1(_APPEND.source.encode()).hexdigest()
main()
