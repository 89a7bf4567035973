"""Times `handoff report` on many runs. It is a benchmark, not a test.

    python3 scripts/bench_report.py FOLDER [--runs N]

It runs the demo in FOLDER, and copies the demo's runs as those of 10 models on 20 tasks, with
seeded differences. docs/validation.md has the results.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import time
from pathlib import Path

MODELS, TASKS, REPEATS = 10, 20, 3


def multiply(originals: list[Path], folder: Path, count: int) -> None:
    dice = random.Random(0)
    results = [json.loads((each / "result.json").read_text()) for each in originals]
    for number in range(count):
        index = dice.randrange(len(originals))
        copy = folder / str(number // 100) / str(number)
        shutil.copytree(originals[index], copy, copy_function=os.link)
        result = results[index] | {
            "model": f"model-{number % MODELS}",
            "task": f"task-{dice.randrange(TASKS)}",
            "protocol": dice.choice(results)["protocol"],
            "test_pass_rate": dice.uniform(0.5, 1),
            "tokens": {"input": dice.randrange(10**7), "output": dice.randrange(10**5)},
        }
        (copy / "result.json").unlink()
        (copy / "result.json").write_text(json.dumps(result, indent=2))


def measure(*arguments: str | Path) -> tuple[float, int]:
    """Seconds, and the peak of memory in MB."""
    began = time.monotonic()
    process = subprocess.Popen(["handoff", *arguments])
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit("handoff failed")
    return time.monotonic() - began, usage.ru_maxrss // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=10_000)
    options = parser.parse_args()
    folder: Path = options.folder
    if not (folder / "many").exists():
        subprocess.run(["handoff", "demo", folder / "demo"], check=True, stdout=subprocess.DEVNULL)
        runs = [each for each in sorted(folder.glob("demo/runs/*")) if "chain" not in each.name]
        multiply(runs, folder / "many", options.runs)
    for form in ("json", "html", "long-csv"):
        out = folder / f"report.{form}"
        samples = [
            measure("report", folder / "many", "--format", form, "--out", out)
            for _ in range(REPEATS)
        ]
        seconds, memory = (
            statistics.median(each[0] for each in samples),
            max(each[1] for each in samples),
        )
        print(
            f"{form}: {seconds:.1f} s, {memory} MB of memory, {out.stat().st_size >> 20} MB written"
        )


if __name__ == "__main__":
    main()
