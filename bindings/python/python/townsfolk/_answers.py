"""What the analyses give."""

import json
import warnings
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow


class Answer(dict[str, Any]):
    """What a command prints with `--json`. Its `str` is what the command prints without."""

    def __init__(self, reply: str) -> None:
        parts = json.loads(reply)
        super().__init__(parts["data"])
        self._text: str = parts["text"]

    def __str__(self) -> str:
        return self._text


class Communities(Answer):
    """`count`, `modularity`, `null_modularity` and the rest, with who is in which, at each moment, as `members`."""

    def __init__(self, reply: str, members: "pyarrow.Table") -> None:
        super().__init__(reply)
        self.members = members
        for note in self["warnings"]:
            warnings.warn(note, stacklevel=3)
