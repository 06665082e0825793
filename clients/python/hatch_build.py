"""Takes this distribution's two packages from where they live in the checkout."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGES = {
    "../../proto/tablefold/api": "tablefold/api",
    "../tablefold/client": "tablefold/client",
}


class CheckoutPackages(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An sdist already holds them, and has no checkout around it. A fixed `force-include` in
        # pyproject.toml would fail there.
        if not Path(self.root, "PKG-INFO").exists():
            build_data["force_include"].update(PACKAGES)
