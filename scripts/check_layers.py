"""Fails if a folder of the source includes one that is neither below it nor listed for it."""

import re
import sys
from pathlib import Path

ROWS = [
    ["core", "sys"],
    [
        "projects",
        "packages",
        "runners",
        "snapshot",
        "codegraph",
        "config",
        "record",
        "git",
        "syntax",
    ],
    ["judge", "agents", "tasks"],
    ["merges", "regression"],
    [
        "check",
        "collide",
        "land",
        "hook",
        "chain",
        "discover",
        "author",
        "doctor",
        "overview",
        "bench",
        "campaign",
        "analysis",
    ],
    ["cli", "render"],
]
# What a folder may include from its own row.
BESIDE = {
    "projects": ["config", "git", "runners"],
    "packages": ["projects", "runners", "snapshot"],
    "snapshot": ["git"],
    "codegraph": ["git", "runners", "syntax"],
    "agents": ["judge"],
    "tasks": ["judge"],
    "merges": ["regression"],
    "chain": ["bench"],
    "author": ["discover"],
    "campaign": ["bench", "chain", "analysis"],
    "overview": ["hook", "land"],
    "cli": ["render"],
}
ROW_OF = {folder: row for row, folders in enumerate(ROWS) for folder in folders}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^/">]+)/')


def violations(source: Path) -> list[str]:
    found = []
    for file in sorted(source.rglob("*.[ch]pp")):
        folder = file.relative_to(source).parts[0]
        if folder not in ROW_OF:
            found.append(f"{file}: {folder} is on no row")
            continue
        for number, line in enumerate(file.read_text().splitlines(), start=1):
            match = INCLUDE.match(line)
            other = match[1] if match else folder
            is_allowed = other == folder or other in BESIDE.get(folder, [])
            if other == ".." or (not is_allowed and ROW_OF.get(other, -1) >= ROW_OF[folder]):
                found.append(f"{file}:{number}: {folder} may not include {other}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
