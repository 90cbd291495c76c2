"""The cache's file: JSON by key and version, in SQLite, of which the least used goes first."""

import json
import sqlite3
import time
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from suite.cache.folders import trial_folder

MOST_BYTES = 1_000_000_000
_WAIT_SECONDS = 20
# Without waiting for the disk, a kill still loses nothing. What a power cut damages is noticed.
_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA trusted_schema = OFF;
CREATE TABLE IF NOT EXISTS entries (
    key TEXT, version TEXT, used REAL, value BLOB, PRIMARY KEY (key, version)
);
"""
_SIZE = """
SELECT (page_count - freelist_count) * page_size
FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
_EVICT = """
DELETE FROM entries WHERE rowid IN (
    SELECT rowid FROM entries ORDER BY used LIMIT (SELECT count(*) / 10 + 1 FROM entries)
)
"""


class Database:
    """Any number of threads and processes may use it at once. No fault in it stops a run."""

    def __init__(self, folder: Path | None = None) -> None:
        self.path = (folder or trial_folder()) / "cache-1.sqlite"
        self._faults: set[str] = set()
        self._usable = True

    def versions(self, key: str) -> list[str]:
        """Those that it holds of this key, always in the same order."""
        with self._connected() as run:
            query = "SELECT version FROM entries WHERE key = ? ORDER BY version"
            return [str(version) for (version,) in run(query, key)]
        return []

    def get(self, key: str, version: str = "") -> Any:
        """The value, or None."""
        with self._connected() as run:
            where = "WHERE key = ? AND version = ?"
            for (packed,) in run(f"SELECT value FROM entries {where}", key, version):
                # zlib's checksum covers the address too, so a value cannot pass for another's.
                *address, value = json.loads(zlib.decompress(packed))
                if address != [key, version]:
                    raise ValueError("an entry is not the one that was asked for")
                run(f"UPDATE entries SET used = ? {where}", time.time(), key, version)
                return value
        return None

    def put(self, key: str, value: Any, version: str = "") -> None:
        packed = zlib.compress(json.dumps([key, version, value]).encode(), 1)
        with self._connected() as run:
            run("REPLACE INTO entries VALUES (?, ?, ?, ?)", key, version, time.time(), packed)
            while run(_SIZE)[0][0] > MOST_BYTES and run("SELECT 1 FROM entries LIMIT 1"):
                run(_EVICT)

    def forget(self, key: str) -> None:
        with self._connected() as run:
            run("DELETE FROM entries WHERE key = ?", key)

    @contextmanager
    def _connected(self) -> Iterator[Callable[..., list[Any]]]:
        """Gives a function that runs a statement. A fault ends the block, with a warning."""
        connections: list[sqlite3.Connection] = []

        def run(statement: str, *values: Any) -> list[Any]:
            if not self._usable:
                raise InterruptedError
            if not connections:
                self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                opened = sqlite3.connect(self.path, timeout=_WAIT_SECONDS, isolation_level=None)
                connections.append(opened)
                opened.executescript(_SCHEMA)
            with closing(connections[0].execute(statement, values)) as cursor:
                return cursor.fetchall()

        try:
            yield run
        except InterruptedError:
            pass
        except (OSError, sqlite3.OperationalError) as error:
            self._usable = False
            self._warn("cannot be used", error)
        except (sqlite3.DatabaseError, zlib.error, ValueError, TypeError) as error:
            with suppress(OSError):
                self.path.unlink()
            self._warn("is damaged", error)
        finally:
            for connection in connections:
                connection.close()

    def _warn(self, fault: str, error: Exception) -> None:
        if fault not in self._faults:
            self._faults.add(fault)
            message = f"the cache {self.path} {fault} ({error}), so this run measures afresh"
            warnings.warn(message, stacklevel=1)
