"""A world that is stepped, looked into and changed."""

import json
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _native
from ._folders import Folder
from ._requests import Names, Scenario, StrPath, Time, change, encode, setup
from ._run import Run

if TYPE_CHECKING:
    import pyarrow
    from typing_extensions import Self


class Simulation:
    """A scenario at tick 0, on the lockstep host.

    `duration` is where `run` ends. `set` takes any keys, as in `{"ties.seeking": 2}`. The record goes to the
    new folder `out`, or else to a temporary one. In a `with` block it is finished at the block's end.
    """

    def __init__(
        self,
        scenario: Scenario = "town",
        *,
        seed: int | None = None,
        duration: Time | None = None,
        npcs: int | None = None,
        set: Mapping[str, Any] | None = None,
        threads: int | None = None,
        out: StrPath | None = None,
        record: bool = True,
        csv: bool = False,
    ) -> None:
        start = {"setup": setup(scenario, seed, npcs, set), "duration": duration, "threads": threads}
        self._begin(start, out, record, csv)

    @classmethod
    def resume(
        cls,
        checkpoint: StrPath,
        *,
        duration: Time | None = None,
        threads: int | None = None,
        out: StrPath | None = None,
        record: bool = True,
        csv: bool = False,
    ) -> "Simulation":
        """Goes on from a checkpoint. `run` then ends `duration` later, or at the scenario's end."""
        resumed = cls.__new__(cls)
        resumed._begin({"checkpoint": checkpoint, "duration": duration, "threads": threads}, out, record, csv)
        return resumed

    def _begin(self, start: dict[str, Any], out: StrPath | None, record: bool, csv: bool) -> None:
        if out is not None and not record:
            raise _native.InputError("`out` is for a record; leave out `record=False`")
        self._folder, self._is_kept = Folder(out) if record else None, out is not None
        self._run: Run | None = None
        self._native = _native.Simulation(
            encode({**start, "folder": self._folder and self._folder.path, "csv": csv})
        )
        for note in json.loads(self._native.state())["notes"]:
            warnings.warn(note, stacklevel=3)

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        if raised is None or issubclass(raised, KeyboardInterrupt):
            self._finish(is_interrupted=raised is not None)

    def step(self, duration: Time | None = None, *, ticks: int = 1) -> None:
        """Runs for a time, or else for so many ticks. Ctrl-C leaves it whole, at the end of a tick."""
        self._native.step(encode(duration), ticks)

    def run(self) -> Run:
        """Runs to its end or to a stop, and finishes."""
        self._native.step(encode(None), None)
        return self.finish()

    @property
    def seconds(self) -> float:
        """The simulated time."""
        return float(json.loads(self._native.state())["seconds"])

    @property
    def stopped(self) -> str | None:
        """The condition of the key `stop` that has ended it, if one has."""
        condition: str | None = json.loads(self._native.state())["stopped"]
        return condition

    @property
    def names(self) -> list[str]:
        """Everyone whom it started with."""
        return self._native.names()

    def figures(self) -> dict[str, float]:
        """Each figure of the series as it is now, with the scenario's own measures."""
        return dict(self._native.figures())

    def summary(self) -> dict[str, Any]:
        """The summary as it is now, with the digest."""
        return dict(json.loads(self._native.summary()))

    def npc(self, name: str) -> dict[str, Any]:
        """An agent's `position`, `traits`, `state`, `goal`, `beliefs`, `opinions`, `ties`, `statuses`, `items`
        and `bonds`."""
        return dict(json.loads(self._native.npc(name)))

    def table(self, name: str) -> "pyarrow.Table":
        """A table of the record so far."""
        if self._run is None:
            self._native.flush()
        return Run({}, self._folder).table(name)

    def intervene(
        self,
        *,
        set: Mapping[str, Any] | None = None,
        remove: Names = (),
        plant: str | Mapping[str, Any] | None = None,
        to: Names = (),
    ) -> None:
        """Changes keys, removes agents, or plants a rumor: its text or an event's keys, learnt by those in `to`.

        The change joins the recorded scenario, which therefore still repeats the run.
        """
        self._native.intervene(encode(change(set, remove, plant, to)))

    def save(self, checkpoint: StrPath) -> None:
        """Writes a checkpoint, whole or not at all."""
        self._native.save(checkpoint)

    def finish(self) -> Run:
        """Ends it where it is, and makes its record whole. One that is kept in `out` gets its report."""
        return self._finish(is_interrupted=False)

    def _finish(self, is_interrupted: bool) -> Run:
        if self._run is None:
            self._run = Run(json.loads(self._native.finish(is_interrupted)), self._folder)
            if self._is_kept and not is_interrupted:
                self._run.report()
        return self._run


def run(
    scenario: Scenario = "town",
    *,
    seed: int | None = None,
    duration: Time | None = None,
    npcs: int | None = None,
    set: Mapping[str, Any] | None = None,
    threads: int | None = None,
    out: StrPath | None = None,
    record: bool = True,
    csv: bool = False,
) -> Run:
    """Runs a scenario to its end. The arguments are those of `Simulation`."""
    simulation = Simulation(
        scenario,
        seed=seed,
        duration=duration,
        npcs=npcs,
        set=set,
        threads=threads,
        out=out,
        record=record,
        csv=csv,
    )
    return simulation.run()
