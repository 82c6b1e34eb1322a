"""Several runs at once: sweeps and what-ifs."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._answers import Answer
from ._folders import Folder
from ._requests import Names, Scenario, StrPath, Time, change, encode, names, setup
from ._run import Run, opened

if TYPE_CHECKING:
    import pyarrow


class Range(NamedTuple):
    """Any number from `low` to `high`, for a sweep with `samples`."""

    low: float
    high: float


class _Reported(Answer):
    def __init__(self, reply: str, folder: Folder) -> None:
        super().__init__(reply)
        self._folder = folder

    @property
    def report(self) -> Path:
        """The path of its report."""
        return self._folder.kept() / "report.html"


class Sweep(_Reported):
    """`runs`, `failed`, `errors`, `points` and `best`, with the tables."""

    @property
    def results(self) -> "pyarrow.Table":
        """A row for each run."""
        return self._folder.table("results")

    @property
    def means(self) -> "pyarrow.Table":
        """A row for each figure of each point, with its 95% confidence interval."""
        return self._folder.table("means")

    @property
    def series(self) -> "pyarrow.Table":
        """The series of every run."""
        return self._folder.table("series")


def _points(
    vary: Mapping[str, Iterable[Any] | Range] | None, samples: int | None, table: Any, keys: Sequence[str]
) -> dict[str, Any]:
    if table is None:
        if any(isinstance(values, str) for values in (vary or {}).values()):
            raise _native.InputError("give each key of `vary` a list of values, or a Range")
        varied = (vary or {}).items()
        forms = [
            [key, {"range": one} if isinstance(one, Range) else {"list": list(one)}] for key, one in varied
        ]
        return {"vary": [forms, samples]}
    if vary or samples:
        raise _native.InputError("`table` and `vary` both give the points; keep one")
    if isinstance(table, (str, os.PathLike)):
        return {"file": [table, list(keys)]}
    if keys:
        return {"rows": [list(keys), [list(row) for row in table]]}
    import pyarrow

    columns = (
        pyarrow.Table.from_pylist(table) if isinstance(table, list) else pyarrow.table(table)
    ).to_pydict()
    columns.pop("__index_level_0__", None)
    return {"rows": [list(columns), list(zip(*columns.values(), strict=True))]}


def _observed(observed: Any, scratch: Folder) -> StrPath | None:
    if isinstance(observed, Run):
        return observed.folder
    if observed is None or isinstance(observed, (str, os.PathLike)):
        return observed
    import pyarrow.csv

    table = pyarrow.table(observed)
    columns = [name for name in table.column_names if name != "__index_level_0__"]
    pyarrow.csv.write_csv(table.select(columns), scratch.path / "observed.csv")
    return scratch.path / "observed.csv"


def sweep(
    scenario: Scenario = "town",
    *,
    vary: Mapping[str, Iterable[Any] | Range] | None = None,
    samples: int | None = None,
    table: Any = None,
    keys: Sequence[str] = (),
    seeds: int = 10,
    seed: int | None = None,
    duration: Time | None = None,
    npcs: int | None = None,
    set: Mapping[str, Any] | None = None,
    observed: Any = None,
    score: Names = (),
    threads: int | None = None,
    out: StrPath | None = None,
    csv: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> Sweep:
    """Runs each point with `seeds` seeds, on all cores.

    The points are the grid of `vary`, or `samples` draws from it, or the rows of `table`: a file, a data frame, a
    list of dicts, or an array whose columns are `keys`, as SALib gives. Each run is scored against `observed`: a
    run, a file or a data frame. A sweep in `out` goes on where it stopped. `progress` is told the runs done, and in all.
    """
    if not hasattr(seeds, "__index__"):
        raise _native.InputError("`seeds` is how many there are; give the first as `seed`")
    folder, scratch = Folder(out), Folder(None)
    asked = {
        "setup": setup(scenario, seed, npcs, set),
        "duration": duration,
        "points": _points(vary, samples, table, keys),
        "seeds": seeds,
        "observed": _observed(observed, scratch),
        "score": names(score),
        "folder": folder.path,
        "csv": csv,
        "threads": threads,
    }
    done = Sweep(_native.sweep(encode(asked), progress), folder)
    for note in done["warnings"]:
        warnings.warn(note, stacklevel=2)
    if done["failed"]:
        warnings.warn(f"{done['failed']} runs failed, and are in no mean: {done['errors']}", stacklevel=2)
    return done


class Futures(_Reported):
    """The `figures` in which two futures differ, with both runs and the report that compares them."""

    def __init__(self, reply: str, folder: Folder) -> None:
        super().__init__(reply, folder)
        self.as_it_was: Run = opened(Folder("as-it-was", within=folder))
        self.what_if: Run = opened(Folder("what-if", within=folder))


def what_if(
    checkpoint: StrPath,
    *,
    set: Mapping[str, Any] | None = None,
    remove: Names = (),
    plant: str | Mapping[str, Any] | None = None,
    to: Names = (),
    duration: Time | None = None,
    threads: int | None = None,
    out: StrPath | None = None,
) -> Futures:
    """Runs a checkpoint on twice: as it was, and with a change such as `Simulation.intervene` takes."""
    folder = Folder(out)
    asked = {"checkpoint": checkpoint, "change": change(set, remove, plant, to), "duration": duration}
    return Futures(_native.what_if(encode({**asked, "folder": folder.path, "threads": threads})), folder)
