"""A run that is over, and the questions that can be put to it."""

import json
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._answers import Answer, Communities
from ._folders import Folder, with_table
from ._requests import Scenario, StrPath, Time, encode, setup

if TYPE_CHECKING:
    import networkx
    import pyarrow


class Run:
    """A run's summary and its record. `run` makes one, and `open_run` opens one."""

    def __init__(self, summary: dict[str, Any], folder: Folder | None) -> None:
        self.summary = summary
        """What `townsfolk run --json` prints. It is empty for a run that was killed."""
        self._folder = folder

    def __repr__(self) -> str:
        keys = ("scenario", "seed", "npcs", "sim_seconds", "digest")
        return f"Run({', '.join(f'{key}={self.summary.get(key)!r}' for key in keys)})"

    @property
    def _record(self) -> Folder:
        if self._folder is None:
            raise _native.InputError("this run has no record; leave out `record=False`")
        return self._folder

    @property
    def folder(self) -> Path:
        """Where it is recorded. Without `out`, that is removed with this object."""
        return self._record.path

    @property
    def tables(self) -> list[str]:
        """The names of its tables."""
        return self._record.tables()

    def table(self, name: str) -> "pyarrow.Table":
        """A table as Arrow, for `.to_pandas()` or `polars.from_arrow`."""
        return self._record.table(name)

    def ties(self, at: float | None = None) -> "networkx.DiGraph[str]":
        """The ties at the end, or `at` so many seconds, by name. Nodes have traits; edges, `level` and `rank`."""
        import networkx
        import pyarrow.compute

        times = json.loads((self.folder / "run.json").read_bytes())["ties_at"]
        if at is not None and at not in times:
            raise _native.InputError(f"ties were not recorded at {at}; use one of: {times}")
        graph: networkx.DiGraph[str] = networkx.DiGraph()
        graph.add_nodes_from((row.pop("name"), row) for row in self.table("npcs").to_pylist())
        moment = pyarrow.compute.field("seconds") == (max(times, default=0.0) if at is None else at)
        rows = self.table("ties").filter(moment).drop_columns("seconds").to_pylist()
        graph.add_edges_from((row.pop("npc"), row.pop("toward"), row) for row in rows)
        return graph

    def _ask(self, ask: str, **question: Any) -> str:
        return _native.ask(self.folder, encode({"ask": ask, **question}))

    def communities(
        self, *, at: Time | None = None, resolution: float = 1.0, traits: StrPath | None = None
    ) -> Communities:
        """The communities of mutual friends, beside their null, followed up to the end or to `at`."""
        asked = {"at": at, "resolution": resolution, "traits": traits}
        return Communities(*with_table(lambda file: self._ask("communities", members=file, **asked)))

    def cascades(self) -> "pyarrow.Table":
        """A row for each cascade, with its reach, depth, versions and crossings."""
        return with_table(lambda file: self._ask("cascades", table=file))[1]

    def cascade(self, fact: str) -> Answer:
        """The largest cascade of a fact, by its name or id: its reach over time, its tree and its carriers."""
        return Answer(self._ask("cascade", fact=fact))

    def why_believes(self, npc: str, fact: str) -> Answer:
        """How an NPC came to believe a fact, hop by hop."""
        return Answer(self._ask("belief", npc=npc, fact=fact))

    def why_tie(self, npc: str, other: str) -> Answer:
        """How an NPC's tie to another came to be. It replays the run."""
        return Answer(self._ask("tie", npc=npc, other=other))

    def why_chose(self, npc: str, about: str = "", *, at: Time | None = None, last: int = 3) -> Answer:
        """An NPC's `last` choices up to `at` that mention `about`, term by term. It replays the run."""
        return Answer(self._ask("choice", npc=npc, about=about, at=at, last=last))

    def report(self, file: StrPath | None = None, *, against: "Run | None" = None) -> Path:
        """Writes its report, or how it differs from another run, and gives the path."""
        name = "report.html" if against is None else "comparison.html"
        path = self._record.kept() / name if file is None else Path(file)
        if path.suffix.lower() not in (".html", ".htm"):
            raise _native.InputError(f"{path} has the wrong extension; end it in .html")
        self._ask("report", file=path, against=against and against.folder)
        return path


def opened(folder: Folder) -> Run:
    found = json.loads(_native.open(folder.path))
    if found["caveat"]:
        warnings.warn(found["caveat"], stacklevel=3)
    return Run(found["summary"] or {}, folder)


def open_run(folder: StrPath) -> Run:
    """Opens a run's folder. It warns of one that is not complete."""
    return opened(Folder(folder))


def _write_graph(graph: "networkx.Graph[Any]", file: Path) -> Path:
    import networkx

    def plain(attributes: Mapping[str, Any]) -> dict[str, str]:
        return {key: str(value) for key, value in attributes.items() if value is not None}

    copy = type(graph)()
    copy.add_nodes_from((node, plain(attributes)) for node, attributes in graph.nodes(data=True))
    copy.add_edges_from((one, other, plain(attributes)) for one, other, attributes in graph.edges(data=True))
    networkx.write_graphml(copy, file)
    return file


def communities(
    graph: "StrPath | networkx.Graph[Any]", *, resolution: float = 1.0, traits: StrPath | None = None
) -> Communities:
    """The communities of a NetworkX graph, or of a graph's file: an edge list, CSV, GML or GraphML."""

    def find(members: Path) -> str:
        file = (
            graph
            if isinstance(graph, (str, os.PathLike))
            else _write_graph(graph, members.with_name("graph"))
        )
        return _native.communities_of_graph(file, resolution, traits, members)

    return Communities(*with_table(find))


def describe(
    scenario: Scenario = "town",
    *,
    seed: int | None = None,
    npcs: int | None = None,
    set: Mapping[str, Any] | None = None,
) -> str:
    """A scenario's active mechanisms and parameters in the ODD form, as Markdown."""
    return _native.describe(encode(setup(scenario, seed, npcs, set)))
