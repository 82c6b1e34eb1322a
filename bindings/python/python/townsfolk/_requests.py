"""Python's values as the native module takes them."""

import json
import os
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

StrPath = str | os.PathLike[str]
Scenario = StrPath | Mapping[str, Any]
"""A file, the name of a built-in, or the keys of a scenario."""
Time = str | float | timedelta
"""Simulated time: text such as "90s" or "1h 30m", or seconds."""
Names = str | Iterable[str]


def _plain(value: Any) -> Any:
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    return os.fspath(value)


def encode(request: Any) -> str:
    return json.dumps(request, default=_plain, allow_nan=False)


def _keys(set: Mapping[str, Any] | None) -> dict[str, Any]:
    return {key: "" if value is None else value for key, value in (set or {}).items()}


def setup(
    scenario: Scenario, seed: int | None, npcs: int | None, set: Mapping[str, Any] | None
) -> dict[str, Any]:
    flags = {"seed": None if seed is None else str(seed), "npcs": npcs}
    keys = {**_keys(set), **{key: value for key, value in flags.items() if value is not None}}
    return {"keys" if isinstance(scenario, Mapping) else "path": scenario, "set": keys}


def names(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else [str(name) for name in given]


def change(
    set: Mapping[str, Any] | None, remove: Names, plant: str | Mapping[str, Any] | None, to: Names
) -> dict[str, Any]:
    event: dict[str, Any] = {"text": plant} if isinstance(plant, str) else dict(plant or {})
    if told := names(to):
        event["to"] = told
    return {"set": _keys(set), "remove": names(remove), "plant": event or None}
