import json
import os
import subprocess

import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    """Runs the command line, which `TOWNSFOLK` names, and gives its JSON."""
    program = os.environ.get("TOWNSFOLK", "townsfolk")
    return lambda line: json.loads(subprocess.check_output([program, *line.split(), "--json"]))
