"""Records which of the project's lines each test runs, and which file calls into which.

It writes one JSON object a line: {"id", "calls": [[caller, file, line]], "lines": {file: [line]}}.
What ran during an import or outside any test has the id "".
"""

from __future__ import annotations

import json
import os
import sys
import threading
from typing import Any, Tuple

Call = Tuple[str, str, int]
IS_FUNCTION = 0x1  # CO_OPTIMIZED, which the code of a module or a class lacks


class Tracer:
    def __init__(self, root: str, output: str) -> None:
        self._root = root + "/"
        self._output = os.open(output, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)
        self._paths: dict[str, str] = {}
        self._loading: set[Call] = set()
        self._calls: set[Call] = set()
        self._lines: set[tuple[str, int]] = set()
        self._imports = 0
        self._in_test = False
        # Bound now, because tests patch these modules.
        self._write, self._encode = os.write, json.JSONEncoder().encode

    def follow(self, event: str, test_id: object) -> None:
        """Takes the events of handoff_events."""
        if event == "result":
            self._record(test_id, self._calls, self._lines)
        if self._loading:
            self._record("", self._loading, set())
        self._calls, self._lines, self._loading = set(), set(), set()
        self._in_test = event == "start"
        self._imports = 0
        # Again each time, because a test or a coverage plugin may have put its own in place.
        hook = None if event == "end" else self._on_call
        sys.settrace(hook)
        threading.settrace(hook)

    def _record(self, test_id: object, calls: set[Call], lines: set[tuple[str, int]]) -> None:
        by_file: dict[str, list[int]] = {}
        for file, line in list(lines):
            by_file.setdefault(self._paths[file], []).append(line)
        text = self._encode({"id": test_id, "calls": list(calls), "lines": by_file})
        try:
            self._write(self._output, (text + "\n").encode())
        except OSError:  # a test closed every descriptor
            return

    def _path_of(self, file: str) -> str:
        """From the root of the tree; empty for a file that is not the project's."""
        path = self._paths.get(file)
        if path is None:
            ours = file.startswith(self._root) and "-packages/" not in file
            pieces = file[len(self._root) :].split("/") if ours else []
            path = self._paths[file] = "/".join(each for each in pieces if each not in ("", "."))
        return path

    def _on_call(self, frame: Any, _event: str, _argument: object) -> Any:
        code = frame.f_code
        path = self._path_of(code.co_filename)
        if not path:
            return None
        if code.co_name == "<module>":
            self._imports += 1
            return self._on_import
        if not code.co_flags & IS_FUNCTION:
            return None
        caller = self._path_of(frame.f_back.f_code.co_filename) if frame.f_back else ""
        if self._imports > 0 or not self._in_test:
            self._loading.add((caller, path, code.co_firstlineno))
            return None
        if caller and caller != path:
            self._calls.add((caller, path, code.co_firstlineno))
        return self._on_line

    def _on_import(self, _frame: Any, event: str, _argument: object) -> Any:
        if event == "return" and self._imports > 0:
            self._imports -= 1
        return self._on_import

    def _on_line(self, frame: Any, _event: str, _argument: object) -> Any:
        self._lines.add((frame.f_code.co_filename, frame.f_lineno or 0))
        return self._on_line
