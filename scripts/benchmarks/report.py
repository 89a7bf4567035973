"""The case for `report`: the demo's runs, copied as those of 10 models on 20 tasks."""

import json
import os
import random
import shutil
from pathlib import Path

from .bench import Bench, require_equal

RUNS, MODELS, TASKS = 10_000, 10, 20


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


def many_runs(bench: Bench) -> None:
    folder = bench.folder
    bench.handoff("demo", folder / "demo", cwd=folder)
    runs = [each for each in sorted(folder.glob("demo/runs/*")) if "chain" not in each.name]
    multiply(runs, folder / "many", RUNS)
    for form in ("json", "html", "long-csv"):
        out = folder / f"report.{form}"
        command = ("handoff", "report", "many", "--format", form, "--out", out)
        sample = bench.median([bench.run(*command, cwd=folder) for _ in range(bench.repeats)])
        print(
            f"A report on {RUNS} runs as {form}: {sample.seconds:.1f} s and "
            f"{sample.megabytes:.0f} MB; the file has {out.stat().st_size >> 20} MB",
            flush=True,
        )
    groups = json.loads((folder / "report.json").read_text())["groups"]
    require_equal(sum(each["runs"] for each in groups), RUNS)
