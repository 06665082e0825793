"""The distribution as a user installs it, outside the checkout."""

import os
import subprocess
import sys
import zipfile

import pytest

from tests.support.processes import RedisProcess


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "-q", *map(str, arguments)], check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", pytestconfig.rootpath, "--out-dir", folder)
    return next(folder.glob("*.whl"))


def test_the_wheel_has_the_contracts_and_no_package_above_them(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {"tablefold/api/v1/play.proto", "tablefold/client/py.typed"} <= set(names)
    assert "tablefold/__init__.py" not in names


def test_the_installed_wheel_plays_and_verifies_with_no_redis_on_path(wheel, tmp_path):
    uv("venv", tmp_path / "env", "--python", sys.executable)
    uv("pip", "install", "--python", tmp_path / "env/bin/python", wheel)
    env = {**os.environ, "PATH": str(tmp_path / "env/bin"), "PYTHONPATH": ""}
    for command in ("demo takeover --fast --export m.tfm", "replay verify m.tfm"):
        words = ["tablefold", *command.split()]
        done = subprocess.run(words, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


def test_the_deployed_redis_is_durable_and_the_health_check_tells(
    pytestconfig, tmp_path, start_server
):
    deploy = pytestconfig.rootpath / "deploy"
    redis = RedisProcess(tmp_path)
    redis.command.insert(1, deploy / "redis.conf")
    with redis:
        server = start_server(redis_url=redis.url)
        assert '"warning"' not in server.log()

        def check():
            env = {**os.environ, "TABLEFOLD_PORT": str(server.port)}
            command = [sys.executable, deploy / "healthcheck.py"]
            return subprocess.run(command, env=env, capture_output=True).returncode

        assert check() == 0
        server.stop()
        assert check() == 1
