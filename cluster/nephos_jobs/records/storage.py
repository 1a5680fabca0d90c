"""Small files and databases that a reader never finds half written."""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..errors import require_format


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: object) -> None:
    draft = path.with_name(f".{path.name}.{os.urandom(8).hex()}")
    draft.write_text(json.dumps(value) + "\n")
    draft.replace(path)


@contextmanager
def transaction(path: Path, schema: Sequence[str], version: int) -> Iterator[sqlite3.Connection]:
    """Sole use of a database, which is made if it is new. Only its owner can read it."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=120, isolation_level=None)) as database, database:
        database.row_factory = sqlite3.Row
        database.execute("PRAGMA secure_delete = ON")
        database.execute("BEGIN IMMEDIATE")
        if found := database.execute("PRAGMA user_version").fetchone()[0]:
            require_format(found, version, path)
        else:
            path.chmod(0o600)
            for statement in (*schema, f"PRAGMA user_version = {version}"):
                database.execute(statement)
        yield database
