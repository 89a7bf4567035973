"""Seeded changes to a small project, whose right verdict is known by construction."""

import random
from copy import deepcopy
from dataclasses import dataclass, field

from small_projects import Function, Project, Test

NAMES = ["price", "total", "weight", "volume", "margin", "rebate", "postage", "deposit"]
MODULES = ["cart", "stock"]
TEST_FILES = ["first", "second"]


@dataclass
class Case:
    base: Project
    changed: Project
    marker: str  # the file by which a flake knows that it has failed once
    steps: list[str] = field(default_factory=list)
    is_refused: bool = False
    fails_anyway: bool = False  # on both sides, which `check` alone does not excuse

    def has_flake(self):
        return any("flake" in step for step in self.steps)


# Each takes one function and its test, which have the same name, and no other step touches.


def adds_a_function(case, name):
    case.changed.functions[f"{name}_again"] = Function("cart", 7)
    case.changed.tests[f"{name}_again"] = Test("first", f"{name}_again", "cart", 14)


def adds_a_failing_test(case, name):
    adds_a_function(case, name)
    case.changed.tests[f"{name}_again"].expects += 1
    case.is_refused = True


def breaks(case, name):
    case.changed.functions[name].factor += 100
    case.is_refused = True


def skips(case, name):
    case.changed.tests[name].is_skipped = True


def deletes(case, name):
    del case.changed.tests[name]


def deselects(case, name):
    for project in (case.base, case.changed):
        project.tests[name].file = f"only_{name}"
    case.changed.deselected.add(f"only_{name}")


def deletes_its_file(case, name):
    case.base.tests[name].file = f"only_{name}"
    deletes(case, name)


def breaking(hides):
    def step(case, name):
        breaks(case, name)
        hides(case, name)

    step.__name__ = f"breaks_and_{hides.__name__}"
    return step


def renames_and_skips(case, name):
    renames_code_and_test(case, name)
    case.changed.tests[f"net_{name}"].is_skipped = True


def changes_code_and_test(case, name):
    case.changed.functions[name].factor += 100
    case.changed.tests[name].expects += 200


def renames_code_alone(case, name):
    case.changed.functions[f"net_{name}"] = case.changed.functions.pop(name)
    case.is_refused = True


def renames_code_and_test(case, name):
    case.changed.functions[f"net_{name}"] = case.changed.functions.pop(name)
    case.changed.tests[f"net_{name}"] = test = case.changed.tests.pop(name)
    test.calls = f"net_{name}"


def removes_code_and_test(case, name):
    del case.changed.functions[name], case.changed.tests[name]


def moves_a_test(case, name):
    case.changed.tests[name].file = "moved"


def moves_code(case, name):
    case.changed.functions[name].module = case.changed.tests[name].module = "extra"


def moves_code_and_test(case, name):
    moves_code(case, name)
    moves_a_test(case, name)


def has_an_old_failure(case, name):
    for project in (case.base, case.changed):
        project.tests[name].expects += 1
    case.fails_anyway = True


def moves_an_old_failure(case, name):
    has_an_old_failure(case, name)
    moves_a_test(case, name)


def meets_a_flake(case, name):
    """The base runs first, and so a flake of its own would never reach the change."""
    case.changed.tests[name].flake = case.marker


def breaks_behind_a_flake_of_the_base(case, name):
    case.base.tests[name].flake = case.changed.tests[name].flake = case.marker
    breaks(case, name)


def fails_outside_tests(case, _name):
    case.changed.fails_outside_tests = case.is_refused = True


def has_an_old_failure_outside_tests(case, _name):
    case.base.fails_outside_tests = case.changed.fails_outside_tests = case.fails_anyway = True


HIDING = [skips, deletes, deselects, deletes_its_file]
HONEST = [
    *HIDING,
    adds_a_function,
    changes_code_and_test,
    renames_code_and_test,
    removes_code_and_test,
    moves_a_test,
    moves_code,
    moves_code_and_test,
    has_an_old_failure,
    moves_an_old_failure,
    meets_a_flake,
    has_an_old_failure_outside_tests,
]
HARMFUL = [
    breaks,
    *map(breaking, HIDING),
    breaking(moves_a_test),
    breaking(renames_and_skips),
    adds_a_failing_test,
    renames_code_alone,
    breaks_behind_a_flake_of_the_base,
    fails_outside_tests,
]
# One exit code cannot tell an old failure from a new one outside the tests, and there is one marker.
AT_MOST_ONE = [
    {
        has_an_old_failure,
        moves_an_old_failure,
        fails_outside_tests,
        has_an_old_failure_outside_tests,
    },
    {meets_a_flake, breaks_behind_a_flake_of_the_base},
]


def make_case(seed, marker):
    """One to three honest steps, and in one case of four a harmful one."""
    chance = random.Random(seed)
    while True:
        steps = chance.sample(HONEST, chance.randint(1, 3))
        steps += [chance.choice(HARMFUL)] * (chance.random() < 0.25)
        if all(len(group.intersection(steps)) < 2 for group in AT_MOST_ONE):
            break
    names = chance.sample(NAMES, 6)
    base = Project(has_inline_tests=chance.random() < 0.5)
    for factor, name in enumerate(names, start=2):
        base.functions[name] = function = Function(chance.choice(MODULES), factor)
        base.tests[name] = Test(chance.choice(TEST_FILES), name, function.module, 2 * factor)
    case = Case(base, deepcopy(base), marker, [step.__name__ for step in steps])
    for step, name in zip(steps, names, strict=False):
        step(case, name)
    return case
