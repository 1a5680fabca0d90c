"""The nodes' loads over the last three hours."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..engines import Node
from .storage import transaction

FORMAT = 1
SCHEMA = (
    """CREATE TABLE samples (
        time INTEGER, engine TEXT, node TEXT, cpu REAL, memory REAL, gpu REAL,
        PRIMARY KEY (time, engine, node))""",
)
SAMPLE_SECONDS = 30
KEPT_SECONDS = 3 * 3600


@dataclass(frozen=True)
class Sample:
    time: int
    cpu_load: float | None
    memory_load: float | None
    gpu_load: float | None


class History:
    def __init__(self, home: Path) -> None:
        self._file = home / "history.sqlite"

    def record(self, nodes: Sequence[Node], when: float | None = None) -> None:
        slot = int(when or time.time()) // SAMPLE_SECONDS * SAMPLE_SECONDS
        with transaction(self._file, SCHEMA, FORMAT) as database:
            database.execute("DELETE FROM samples WHERE time < ?", (slot - KEPT_SECONDS,))
            database.executemany(
                "INSERT OR REPLACE INTO samples VALUES (?, ?, ?, ?, ?, ?)",
                [(slot, n.engine, n.name, n.cpu_load, n.memory_load, n.gpu_load) for n in nodes],
            )

    def samples(self, now: float) -> dict[tuple[str, str], list[Sample]]:
        """By engine and node, oldest first."""
        samples = defaultdict(list)
        with transaction(self._file, SCHEMA, FORMAT) as database:
            rows = database.execute(
                "SELECT * FROM samples WHERE time >= ? ORDER BY time", (now - KEPT_SECONDS,)
            )
            for when, engine, node, *loads in rows:
                samples[engine, node].append(Sample(when, *loads))
        return samples
