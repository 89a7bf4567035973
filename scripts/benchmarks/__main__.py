"""Times each case beside its baseline. docs/performance.md has the method and the results."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import fleet, report, scale, task
from .bench import Bench

CASES: dict[str, Callable[[Bench], None]] = {
    "protocols": task.protocols,
    "range": task.commit_range,
    "collide": fleet.against_every_pair,
    "mergetrain": fleet.against_mergetrain,
    "large-tree": scale.large_tree,
    "growth": scale.growth,
    "report": report.many_runs,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"by default all: {', '.join(CASES)}")
    parser.add_argument("--task", type=Path, help="a pytest task, for `protocols` and `range`")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="work in this new folder, and leave it")
    options = parser.parse_args()
    names = options.cases or list(CASES)
    if unknown := [name for name in names if name not in CASES]:
        parser.error(f"there is no case {unknown[0]}")
    if {"protocols", "range"} & set(names) and not options.task:
        parser.error("`protocols` and `range` need --task; `handoff import` makes tasks")
    # Not in /tmp, which may be memory, and which tests do not see.
    with tempfile.TemporaryDirectory(
        prefix="bench-", dir=Path(__file__).parents[2] / "build"
    ) as top:
        for name in names:
            folder = (options.keep or Path(top)).resolve() / name
            CASES[name](Bench(folder, options.repeats, options.task and options.task.resolve()))


main()
