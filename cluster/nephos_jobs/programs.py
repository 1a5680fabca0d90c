"""Where the programs of this installation are."""

import os
import shutil
import sys
from pathlib import Path

from .errors import JobError

_PARENT = Path(__file__).resolve().parents[1]


def nephos_program() -> Path:
    """That of the installation or the checkout that this package is in, or else the one on PATH."""
    folders = [f"{_PARENT}/../../../bin", f"{_PARENT}/../build/bin", *os.get_exec_path()]
    if found := shutil.which("nephos", path=os.pathsep.join(folders)):
        return Path(found).resolve()
    raise JobError("The program nephos is neither beside nephos-jobs nor on PATH")


def python_command(module: str) -> list[str]:
    """Calls main() of one of our modules with the words that follow, whatever Python's variables say.

    Stored jobs hold these commands, so such a module keeps its name.
    """
    call = f"from {__package__}.{module} import main; main(*sys.argv[1:])"
    return [sys.executable, "-I", "-c", f"import sys; sys.path.insert(0, {str(_PARENT)!a}); {call}"]
