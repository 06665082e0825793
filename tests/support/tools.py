"""Tests that need a program which Python doesn't install."""

import os
import shutil
import subprocess

import pytest

# Read now, because a fixture later clears every TABLEFOLD_ variable.
_ARE_ALL_REQUIRED = os.environ.get("TABLEFOLD_TEST_ALL_TOOLS") == "1"


def require(*names):
    """The path of the first of these on PATH. With none, skip the test, or in CI fail it."""
    for name in names:
        if path := shutil.which(name):
            return path
    why = f"this test needs {names[0]} on PATH"
    return pytest.fail(why) if _ARE_ALL_REQUIRED else pytest.skip(why)


def make_certificate(folder, kind="rsa:2048"):
    """The paths of a self-signed certificate for 127.0.0.1, and of its key."""
    certificate, key = folder / "cert.pem", folder / "key.pem"
    flags = f"req -x509 -newkey {kind} -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [require("openssl"), *flags.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key
