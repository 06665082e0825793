"""The Compose file, the image and the systemd unit, which no test can start."""

import re
import tomllib
from configparser import ConfigParser
from dataclasses import fields

from packaging.requirements import Requirement

from tablefold.service import Settings


def test_compose_sets_only_real_settings_and_passes_on_the_operators(pytestconfig):
    text = (pytestconfig.rootpath / "deploy/compose.yaml").read_text()
    given = dict(re.findall(r"^ +TABLEFOLD_(\w+): (.*)", text, re.MULTILINE))
    assert set(given) <= {setting.name.upper() for setting in fields(Settings)}
    for name in ("ADMIN_KEY", "API_KEY", "CORS_ORIGINS", "WEB_APP"):
        assert given[name] == f"${{TABLEFOLD_{name}:-}}"


def test_the_image_pins_what_it_installs_at_versions_that_the_project_allows(pytestconfig):
    root = pytestconfig.rootpath
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    pins = dict(re.findall(r"^(\S+)==(\S+)$", (root / "deploy/constraints.txt").read_text(), re.M))
    assert "/source[postgres]" in (root / "deploy/Dockerfile").read_text()
    for each in project["dependencies"] + project["optional-dependencies"]["postgres"]:
        needed = Requirement(each)
        assert pins[needed.name] in needed.specifier


def test_the_unit_restarts_too_slowly_for_systemd_to_give_up(pytestconfig):
    unit = ConfigParser(interpolation=None)
    unit.read_string((pytestconfig.rootpath / "deploy/tablefold.service").read_text())
    default_burst, default_interval_seconds = 5, 10
    assert unit.getfloat("Service", "RestartSec") * default_burst > default_interval_seconds
