"""Folders of tables."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ._native import InputError
from ._requests import StrPath

if TYPE_CHECKING:
    import pyarrow

T = TypeVar("T")


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked child must not remove its parent's.
        shutil.rmtree(path, ignore_errors=True)


class Folder:
    """The folder `out`, or else a temporary one, which is removed with the last object that uses it."""

    def __init__(self, out: StrPath | None, within: "Folder | None" = None) -> None:
        base = Path.cwd() if within is None else within.path
        self.path: Path = base / (tempfile.mkdtemp(prefix="townsfolk-") if out is None else out)
        self._within = within
        self._removal = weakref.finalize(self, _remove, self.path, os.getpid()) if out is None else None

    def kept(self) -> Path:
        """Its path, for a use that may outlast this object. It is then never removed."""
        if self._removal is not None:
            self._removal.detach()
        if self._within is not None:
            self._within.kept()
        return self.path

    def __reduce__(self) -> tuple[type["Folder"], tuple[Path]]:
        return Folder, (self.kept(),)

    def tables(self) -> list[str]:
        parts = (path for path in self.path.glob("*.partial") if any(path.glob("*.parquet")))
        return sorted({path.stem for path in [*self.path.glob("*.parquet"), *parts]})

    def table(self, name: str) -> "pyarrow.Table":
        import pyarrow.parquet  # It takes longer to import than a small run takes.

        if name not in (known := self.tables()):
            raise InputError(f"there is no table `{name}`; use one of: {', '.join(known)}")
        whole = self.path / f"{name}.parquet"
        return pyarrow.parquet.read_table(whole if whole.exists() else whole.with_suffix(".partial"))


def with_table(write: Callable[[Path], T]) -> tuple[T, "pyarrow.Table"]:
    """What `write` returns, and the table that it writes to the path that it is given."""
    scratch = Folder(None)
    return write(scratch.path / "table.parquet"), scratch.table("table")
