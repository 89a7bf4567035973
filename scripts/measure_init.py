"""Measures how often `check` names the right producer, with the handoffs that `init` finds.

    python3 scripts/measure_init.py REPOSITORY [--seed N] [--edits N]

Give it a scratch checkout with no handoff.toml. It runs `handoff init` there, and then makes one
seeded wrong-value edit at a time to a producer. An edit counts if it fails a test that needs both
that producer and one of its consumers. docs/validation.md has the results.
"""

import argparse
import json
import random
import re
import subprocess
import time
from pathlib import Path
from typing import Any

SWAPS = [
    (" == ", " != "),
    (" < ", " >= "),
    (" > ", " <= "),
    (" + ", " - "),
    (" && ", " || "),
    (" and ", " or "),
    ("True", "False"),
    ("true", "false"),
]
SOURCE = re.compile(r"\.(py|go|rs|[jt]s|java|c|cc|cpp|h|hpp)$")
NOT_CODE = re.compile(r"\s*(#|//|/?\*|import |from |use |:)")
LONGEST_CHECK = 150

Edit = tuple[str, Path, int, str]  # the producer, its file, a line's index, that line's new text


def handoff(folder: Path, *arguments: str, timeout: float | None = None) -> Any:
    command = ["handoff", *arguments, "--format=json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=timeout, check=False)
    return json.loads(done.stdout or "null")


def wrong_versions(line: str) -> list[str]:
    if NOT_CODE.match(line):
        return []
    versions = [line.replace(a, b, 1) for pair in SWAPS for a, b in (pair, pair[::-1])]
    versions.append(re.sub(r"(?<![\w.])\d+(?![\w.])", lambda n: str(int(n[0]) + 1), line, count=1))
    versions.append(re.sub(r'(?<!")"([\w/.:-]+)"(?!")', r'"\1x"', line, count=1))
    return [each for each in versions if each != line]


def possible_edits(folder: Path, unit: dict[str, Any]) -> list[Edit]:
    patterns = [f":(glob){path}" if "*" in path else path for path in unit["paths"]]
    listed = subprocess.check_output(["git", "ls-files", *patterns], cwd=folder, text=True)
    files = [name for name in listed.splitlines() if SOURCE.search(name) and "_test." not in name]
    return [
        (unit["name"], folder / name, index, wrong)
        for name in files
        for index, line in enumerate((folder / name).read_text().split("\n"))
        for wrong in wrong_versions(line)
    ]


def check_with(folder: Path, edit: Edit) -> Any:
    """None if the edit makes the tests hang, which is no wrong value."""
    _, file, index, wrong = edit
    original = file.read_bytes()
    lines = file.read_text().split("\n")
    file.write_text("\n".join([*lines[:index], wrong, *lines[index + 1 :]]))
    try:
        return handoff(folder, "check", timeout=LONGEST_CHECK)
    except subprocess.TimeoutExpired:
        return None
    finally:
        file.write_bytes(original)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--edits", type=int, default=20)
    options = parser.parse_args()
    folder: Path = options.repository

    began = time.monotonic()
    found = handoff(folder, "init")
    seconds = time.monotonic() - began
    print(f"init: {seconds:.0f} s, {len(found['units'])} units, {len(found['handoffs'])} handoffs")
    print(f"check with no edit holds: {handoff(folder, 'check')['holds']}", flush=True)
    crossing: dict[str, set[str]] = {}
    for each in found["handoffs"]:
        crossing.setdefault(each["producer"], set()).update(each["crossing"])
    producers = [unit for unit in found["units"] if unit["name"] in crossing]
    edits = [edit for unit in producers for edit in possible_edits(folder, unit)]
    random.Random(options.seed).shuffle(edits)

    counted = named = others = 0
    for edit in edits:
        result = check_with(folder, edit) or {"suite": {"failing": []}}
        failed = {
            test["test"] for test in result["suite"]["failing"] if test["outcome"] == "failed"
        }
        if not failed & crossing[edit[0]]:
            continue
        opened = [each["producer"] for each in result["handoffs"] if not each["resolved"]]
        counted += 1
        named += edit[0] in opened
        others += len(opened) - opened.count(edit[0])
        where = f"{edit[1].relative_to(folder)}:{edit[2] + 1}"
        print(
            f"{where}: {'named' if edit[0] in opened else 'missed'}",
            *sorted(failed)[:3],
            flush=True,
        )
        if counted == options.edits:
            break
    print(f"named {named} of {counted}; other producers' handoffs open: {others / counted:.1f}")


if __name__ == "__main__":
    main()
