"""Makes unittest, and Django's runner on top of it, follow Handoff's plan and stream outcomes."""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys
import traceback
import unittest
from typing import Any, Callable, Iterator

from handoff_events import Session, part_name


def install() -> None:
    _run_shadowed_sitecustomize()
    plan = os.environ.get("HANDOFF_PLAN")
    if plan:
        Hooks(Session(plan)).install()


def _run_shadowed_sitecustomize() -> None:
    ours = os.path.dirname(__file__)
    path = [folder for folder in sys.path if folder != ours]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", path)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


def flatten(suite: Any) -> Iterator[Any]:
    if isinstance(suite, unittest.BaseTestSuite):
        for each in suite:
            yield from flatten(each)
    elif suite is not None:
        yield suite


def is_stand_in(test: Any) -> bool:
    """The loader reports a module that fails or skips on import as a made-up test."""
    return type(test).__module__ == "unittest.loader"


def describe(error: Any) -> str:
    frames = [frame for frame in traceback.extract_tb(error[2]) if "/unittest/" not in frame[0]]
    place = f"  at {os.path.relpath(frames[-1][0])}:{frames[-1][1]}" if frames else ""
    return "".join(traceback.format_exception_only(error[0], error[1])) + place


def name_of(subtest: Any) -> str:
    has_message = type(subtest._message) is not object  # which stands for none
    parameters = {name: repr(value) for name, value in subtest.params.items()}
    return part_name(subtest._message if has_message else None, parameters)


def wrap(owner: Any, name: str, replacement: Callable[..., Any]) -> None:
    original = getattr(owner, name)
    setattr(owner, name, lambda *args, **kwargs: replacement(original, *args, **kwargs))


class Hooks:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.running = False  # from here on, loaders and runners belong to the tests themselves

    def install(self) -> None:
        wrap(unittest.TestLoader, "_find_test_path", self.find_in_path)
        wrap(unittest.TestLoader, "loadTestsFromName", self.load_by_name)
        wrap(unittest.TextTestRunner, "run", self.run)

    def load(self, location: str, loader: Callable[[], Any]) -> Any:
        """Loads one file's tests, or reports why it cannot and returns None."""
        os.environ.pop("HANDOFF_PLAN", None)
        self.session.emit("ready")
        self.session.emit("open", location=location)
        suite = loader()
        for test in filter(is_stand_in, flatten(suite)):
            error = getattr(test, "_exception", None)
            self.session.emit(
                "fault",
                location=location,
                outcome="unloadable" if error else "skipped",
                message=str(error).strip().splitlines()[-1] if error else "The module is skipped.",
            )
            suite = None
        self.session.emit("close")
        return suite

    def find_in_path(self, original: Any, loader: Any, path: str, *rest: Any) -> Any:
        if self.running:
            return original(loader, path, *rest)
        location = self.session.relative(path)
        if not self.session.reaches(location):
            return None, False
        found: list[Any] = []

        def find() -> Any:
            found.extend(original(loader, path, *rest))
            return found[0]

        return self.load(location, find), found[1]

    def load_by_name(self, original: Any, loader: Any, name: str, *rest: Any) -> Any:
        stem = "/" + name.replace(".", "/")
        named = [
            each
            for each in self.session.locations
            if ("/" + each).endswith((stem, stem + ".py")) and not self.running
        ]
        if not named:
            return original(loader, name, *rest)
        if self.session.is_broken(named[0]):
            return loader.suiteClass()
        return self.load(named[0], lambda: original(loader, name, *rest)) or loader.suiteClass()

    def id_of(self, test: Any) -> str:
        doctest = getattr(test, "_dt_test", None)
        if doctest is not None:
            return f"{self.session.relative(doctest.filename)}::{doctest.name}"
        kind = type(test)
        file = getattr(sys.modules.get(kind.__module__), "__file__", None) or kind.__module__
        name = test.id()
        prefix = f"{kind.__module__}.{kind.__qualname__}."
        if name.startswith(prefix):
            name = f"{kind.__qualname__}::{name[len(prefix) :]}"
        return f"{self.session.relative(file)}::{name}"

    def run(self, original: Any, runner: Any, suite: Any) -> Any:
        if self.running:
            return original(runner, suite)
        self.running = True
        os.environ.pop("HANDOFF_PLAN", None)
        self.session.emit("ready")
        self.session.check_imports()
        tests = []
        for test in flatten(suite):
            if is_stand_in(test):
                message = str(getattr(test, "_exception", "The module is skipped."))
                self.session.emit(
                    "fault", location=test.id(), outcome="unloadable", message=message
                )
            elif self.session.wants(self.id_of(test)):
                tests.append(test)
        recorder = Recorder(self.session, {id(test): (test, self.id_of(test)) for test in tests})
        runner.failfast = False
        wrap(runner, "_makeResult", lambda make: recorder.attach(make()))
        result = original(runner, recorder.suite())
        self.session.check_imports()
        self.session.end()
        return result


class Recorder:
    """Turns the calls on a TestResult into events."""

    def __init__(self, session: Session, tests: dict[int, tuple[Any, str]]) -> None:
        self.session = session
        self.tests = tests
        self.finished: set[str] = set()
        self.outcome = "missing"
        self.message = ""
        self.parts: list[str] = []

    def suite(self) -> unittest.TestSuite:
        self.session.emit("planned", ids=[test_id for _, test_id in self.tests.values()])
        recorder = self

        class Suite(unittest.TestSuite):
            # Called before each test's setUpModule and setUpClass, so a crash in them is its own.
            def _handleModuleFixture(self, test: Any, result: Any) -> None:  # noqa: N802
                recorder.begin(test)
                super()._handleModuleFixture(test, result)  # type: ignore[misc]

        return Suite(test for test, _ in self.tests.values())

    def attach(self, result: Any) -> Any:
        listeners: dict[str, Callable[..., None]] = {
            "startTest": self.start,
            "stopTest": self.stop,
            "addSuccess": lambda test: self.note(test, "passed", ""),
            "addFailure": lambda test, error: self.note(test, "failed", describe(error)),
            "addError": lambda test, error: self.note(test, "failed", describe(error)),
            "addSkip": lambda test, reason: self.note(test, "skipped", str(reason)),
            "addExpectedFailure": lambda test, _: self.note(test, "skipped", "Expected to fail."),
            "addUnexpectedSuccess": lambda test: self.note(test, "failed", "Unexpected success."),
            "addSubTest": self.subtest,
        }
        for name, listener in listeners.items():

            def notify(original: Any, *args: Any, listener: Any = listener) -> Any:
                listener(*args)
                return original(*args)

            wrap(result, name, notify)
        return result

    def begin(self, test: Any) -> None:
        test_id = self.tests[id(test)][1]
        if test_id not in self.finished:
            self.session.emit("start", id=test_id)

    def start(self, _test: Any) -> None:
        self.outcome, self.message = "missing", "It started, but gave no result."
        self.parts = []

    def stop(self, test: Any) -> None:
        if id(test) in self.tests:
            self.finish(self.tests[id(test)][1], self.outcome, self.message)
        self.start(test)

    def finish(self, test_id: str, outcome: str, message: str) -> None:
        self.finished.add(test_id)
        self.session.emit("result", id=test_id, outcome=outcome, message=message, parts=self.parts)

    def subtest(self, test: Any, subtest: Any, error: Any) -> None:
        if error is not None:
            self.note(test, "failed", f"{describe(error)}\n  in {subtest}", name_of(subtest))

    def note(self, test: Any, outcome: str, message: str, part: str = "") -> None:
        if type(test).__name__ == "_ErrorHolder":
            self.fixture_failed(test.description, outcome, message)
            return
        if outcome == "failed":
            self.parts.append(part)
        if self.outcome != "failed":
            self.outcome, self.message = outcome, message

    def fixture_failed(self, description: str, outcome: str, message: str) -> None:
        """`description` is like "setUpClass (module.Class)": it counts for each test there."""
        owner = description.partition("(")[2].rstrip(")")
        for test, test_id in self.tests.values():
            kind = type(test)
            if owner in (kind.__module__, f"{kind.__module__}.{kind.__qualname__}"):
                self.finish(test_id, outcome, f"{description}: {message}")
