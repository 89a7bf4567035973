"""Reads a round's transcript, with the very code that the manual gives."""

import json
import re

from lab import ROOT

MANUAL = {}
exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/agents.md").read_text(), re.S)[1], MANUAL)


def transcript(task, turn="single-1"):
    return task.out / "turns" / turn / "transcript.jsonl"


def requests_in(file):
    return list(MANUAL["requests_in"](file))


def lines_in(file, event):
    lines = map(json.loads, file.read_text().split("\n")[:-1])
    return [line for line in lines if line["event"] == event]
