"""Spares a warm worker's children from compiling the same source again.

Python trusts its own bytecode by size and second, which two trees can share. This goes by content.
"""

from __future__ import annotations

import _thread
import marshal
import os
import sys
import warnings
from importlib.machinery import SourceFileLoader
from importlib.util import source_hash
from os import O_CREAT, O_RDONLY, O_TRUNC, O_WRONLY, close, fstat, read, write
from os import open as open_file
from types import CodeType
from typing import Any, Callable

HASH_SIZE = 8


def contents(path: str) -> bytes:
    file = open_file(path, O_RDONLY)
    try:
        return read(file, fstat(file).st_size)
    finally:
        close(file)


def remembered(file: str, subject: bytes, compile_it: Callable[[], CodeType]) -> CodeType:
    """A file holds a hash of its subject and its code, and then the code."""
    try:
        stored = contents(file)
        if stored[:HASH_SIZE] == source_hash(subject + stored[HASH_SIZE:]):
            code: CodeType = marshal.loads(stored[HASH_SIZE:])
            return code
    except OSError:
        pass
    # A test, or another thread, would notice that the filters for warnings change.
    if _thread._count() or "PYTEST_CURRENT_TEST" in os.environ:
        return compile_it()
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        code = compile_it()
    # A warning may be an error under this tree's settings, or under the next one's.
    if raised:
        return compile_it()
    try:
        data = marshal.dumps(code)
        descriptor = open_file(file, O_WRONLY | O_CREAT | O_TRUNC, 0o600)
        try:
            write(descriptor, source_hash(subject + data) + data)
        finally:
            close(descriptor)
    except OSError:
        pass
    return code


def install(folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    rewrite: Any = sys.modules["_pytest.assertion.rewrite"]
    compile_source, compile_test = SourceFileLoader.source_to_code, rewrite._rewrite_test
    compiler = repr((sys.version, sys.flags, sys.modules["pytest"].__version__)).encode()

    # Not what a test writes to a temporary folder, whose name is new each time.
    lasting = tuple(os.path.join(each, "") for each in (os.getcwd(), *sys.path))

    def place(path: object, kind: str) -> str:
        return f"{folder}/{source_hash(ascii(str(path)).encode()).hex()}.{kind}"

    def source_to_code(loader: Any, data: Any, path: Any, *more: Any, **options: Any) -> Any:
        def compile_it() -> Any:
            return compile_source(loader, data, path, *more, **options)

        if options or not isinstance(data, bytes) or not str(path).startswith(lasting):
            return compile_it()
        return remembered(place(path, "plain"), compiler + data, compile_it)

    def rewrite_test(path: Any, config: Any) -> Any:
        # What comes with the code is only for writing bytecode, and differs between versions.
        if not sys.dont_write_bytecode or not str(path).startswith(lasting):
            return compile_test(path, config)
        subject = compiler + b"%d" % config.getini("enable_assertion_pass_hook") + contents(path)
        code = remembered(place(path, "test"), subject, lambda: compile_test(path, config)[1])
        return None, code

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign,assignment]
    rewrite._rewrite_test = rewrite_test
