"""Towns of NPCs who meet, talk and form communities, with runs that repeat exactly.

>>> import townsfolk
>>> run = townsfolk.run("lumberjack")
>>> run.summary["facts"]["felling"]["reached"]
2
"""

from ._answers import Answer, Communities
from ._experiments import Futures, Range, Sweep, sweep, what_if
from ._native import VERSION as __version__
from ._native import InputError, RunError
from ._run import Run, communities, describe, open_run
from ._simulation import Simulation, run

__all__ = [
    "Answer",
    "Communities",
    "Futures",
    "InputError",
    "Range",
    "Run",
    "RunError",
    "Simulation",
    "Sweep",
    "__version__",
    "communities",
    "describe",
    "open_run",
    "run",
    "sweep",
    "what_if",
]
