"""An application of Nephos or OTB, as it describes itself."""

import functools
import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from os.path import abspath
from typing import Any

from ..errors import JobError
from ..programs import nephos_program

# What is assumed of a launcher whose application cannot be asked, as when Nephos was built without OTB.
_USUAL = {
    "parameters": [
        {"key": "in", "kind": "raster"},
        {"key": "out", "kind": "raster output", "extension": ".tif"},
    ]
}


@dataclass(frozen=True)
class Application:
    name: str
    launcher: str
    description: dict[str, Any]  # docs/architecture.md says what it holds

    @functools.cached_property
    def parameters(self) -> dict[str, dict[str, Any]]:
        return {each["key"]: each for each in self.description["parameters"]}

    def takes(self, key: str) -> bool:
        return key in self.parameters or key in ("progress", "inxml", "outxml") or self.description is _USUAL

    def kind(self, key: str) -> str:
        return str(self.parameters.get(key, {}).get("kind", ""))

    def writes(self, key: str) -> bool:
        return self.kind(key).endswith("output") or re.fullmatch(r"(.*\.)?out|outxml", key) is not None

    def first_of(self, *keys: str) -> str | None:
        return next((key for key in keys if key in self.parameters), None)


@functools.cache
def own_applications() -> dict[str, dict[str, Any]]:
    return dict(json.loads(subprocess.check_output([nephos_program(), "describe"])))


def find_application(name: str) -> Application:
    name = name.removeprefix("otbcli_")
    launcher = shutil.which(f"otbcli_{name}") if name.isidentifier() else None
    if launcher is None:
        raise JobError(f"There is no application {name!r}: no otbcli_{name} is beside nephos-jobs or on PATH")
    return Application(name, abspath(launcher), own_applications().get(name) or _of_otb(name) or _USUAL)


def _of_otb(name: str) -> Any:
    describer = nephos_program().parents[1] / "lib/nephos/describe-otb"
    if not describer.exists():
        return None
    done = subprocess.run([describer, name], capture_output=True)
    # OTB may log before it.
    return done.returncode == 0 and json.loads(done.stdout[done.stdout.index(b"{\n") :])[name]
