"""A made-up project as a value, and the files that it is in each of four languages."""

from dataclasses import dataclass, field


@dataclass
class Function:
    module: str
    factor: int


@dataclass
class Test:
    __test__ = False

    file: str
    calls: str
    module: str  # where it looks for that
    expects: int  # for the argument 2
    is_skipped: bool = False
    flake: str = ""  # a file: it fails if that is absent, and makes it


@dataclass
class Project:
    functions: dict[str, Function] = field(default_factory=dict)
    tests: dict[str, Test] = field(default_factory=dict)
    deselected: set[str] = field(default_factory=set)  # files of tests
    fails_outside_tests: bool = False
    has_inline_tests: bool = False  # in Rust

    def modules(self):
        return grouped(self.functions, "module")

    def test_files(self):
        return grouped(self.tests, "file")


def grouped(items, key):
    groups = {}
    for name, item in items.items():
        groups.setdefault(getattr(item, key), {})[name] = item
    return groups


def imports_of(tests):
    return {
        module: ", ".join(sorted({test.calls for test in some.values()}))
        for module, some in grouped(tests, "module").items()
    }


def pytest_files(project):
    ignored = " ".join(f"--ignore=tests/test_{file}.py" for file in sorted(project.deselected))
    files = {"pytest.ini": f"[pytest]\npythonpath = .\naddopts = {ignored}\n"}
    for module, functions in project.modules().items():
        files[f"{module}.py"] = "\n".join(
            f"def {name}(x):\n    return x * {each.factor}\n" for name, each in functions.items()
        )
    for file, tests in project.test_files().items():
        text = "import os\n\nimport pytest\n"
        text += "".join(f"from {m} import {names}\n" for m, names in imports_of(tests).items())
        for name, test in tests.items():
            text += "\n\n" + "@pytest.mark.skip\n" * test.is_skipped + f"def test_{name}():\n"
            if test.flake:
                text += f"    if not os.path.exists('{test.flake}'):\n"
                text += f"        os.mkdir('{test.flake}')\n        pytest.fail('busy')\n"
            text += f"    assert {test.calls}(2) == {test.expects}\n"
        files[f"tests/test_{file}.py"] = text
    if project.fails_outside_tests:
        files["conftest.py"] = "def pytest_sessionfinish(session):\n    session.exitstatus = 1\n"
    return files


def go_files(project):
    files = {"go.mod": "module example.com/shop\n\ngo 1.20\n"}
    for module, functions in project.modules().items():
        files[f"shop/{module}.go"] = "package shop\n" + "".join(
            f"\nfunc {name}(x int) int {{\n\treturn x * {each.factor}\n}}\n"
            for name, each in functions.items()
        )
    for file, tests in project.test_files().items():
        text = "//go:build never\n\n" * (file in project.deselected) + "package shop\n\nimport (\n"
        text += '\t"os"\n' * any(test.flake for test in tests.values()) + '\t"testing"\n)\n'
        for name, test in tests.items():
            text += f"\nfunc Test_{name}(t *testing.T) {{\n" + "\tt.Skip()\n" * test.is_skipped
            if test.flake:
                text += (
                    f'\tif os.Mkdir("{test.flake}", 0o700) == nil {{\n\t\tt.Fatal("busy")\n\t}}\n'
                )
            text += f"\tif got := {test.calls}(2); got != {test.expects} {{\n"
            text += '\t\tt.Fatalf("got %d", got)\n\t}\n}\n'
        files[f"shop/{file}_test.go"] = text
    if project.fails_outside_tests:
        files["shop/main_test.go"] = (
            'package shop\n\nimport (\n\t"os"\n\t"testing"\n)\n\n'
            "func TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(1)\n}\n"
        )
    return files


RUST_EXIT_HANDLER = """
extern "C" { fn atexit(handler: extern "C" fn()) -> i32; fn _exit(code: i32) -> !; }
extern "C" fn leak_check() { unsafe { _exit(1) } }
#[test]
fn checks_for_leaks() { unsafe { atexit(leak_check) }; }
"""


def cargo_files(project):
    files = {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'}
    files["Cargo.toml"] += "[lib]\ndoctest = false\n[profile.dev]\ndebug = false\n"
    library = "".join(f"pub mod {module};\n" for module in project.modules())
    for module, functions in project.modules().items():
        files[f"src/{module}.rs"] = "\n".join(
            f"pub fn {name}(x: i32) -> i32 {{\n    x * {each.factor}\n}}\n"
            for name, each in functions.items()
        )
    for file, tests in project.test_files().items():
        crate = "crate" if project.has_inline_tests else "shop"
        text = "#![cfg(any())]\n" * (file in project.deselected)
        text += "".join(f"use {crate}::{m}::{{{n}}};\n" for m, n in imports_of(tests).items())
        for name, test in tests.items():
            text += "\n#[test]\n" + "#[ignore]\n" * test.is_skipped + f"fn test_{name}() {{\n"
            if test.flake:
                text += f'    assert!(std::fs::create_dir("{test.flake}").is_err(), "busy");\n'
            text += f"    assert_eq!({test.calls}(2), {test.expects});\n}}\n"
        if project.has_inline_tests:
            library += f"\n#[cfg(test)]\nmod {file} {{\n{text}}}\n"
        else:
            files[f"tests/{file}.rs"] = text
    if project.fails_outside_tests:
        files["tests/leaks.rs"] = RUST_EXIT_HANDLER
    return files | {"src/lib.rs": library}


def vitest_files(project):
    excluded = ["node_modules", *(f"tests/{file}.test.js" for file in sorted(project.deselected))]
    teardown = ", globalSetup: ['teardown.js']" * project.fails_outside_tests
    files = {
        "package.json": '{"type": "module", "devDependencies": {"vitest": "*"}}',
        "vitest.config.js": f"export default {{ test: {{ exclude: {excluded}{teardown}, pool: 'threads' }} }};\n",
        "teardown.js": "export function teardown() {\n  process.exitCode = 1;\n}\n",
    }
    for module, functions in project.modules().items():
        files[f"src/{module}.js"] = "\n".join(
            f"export function {name}(x) {{\n  return x * {each.factor};\n}}\n"
            for name, each in functions.items()
        )
    for file, tests in project.test_files().items():
        text = "import fs from 'node:fs';\nimport { expect, test } from 'vitest';\n"
        for module, names in imports_of(tests).items():
            text += f"import {{ {names} }} from '../src/{module}.js';\n"
        for name, test in tests.items():
            text += f"\ntest{'.skip' * test.is_skipped}('{name} multiplies', () => {{\n"
            if test.flake:
                text += f"  expect(fs.mkdirSync('{test.flake}', {{ recursive: true }})).toBeUndefined();\n"
            text += f"  expect({test.calls}(2)).toBe({test.expects});\n}});\n"
        files[f"tests/{file}.test.js"] = text
    return files


FILES_OF = {"pytest": pytest_files, "go": go_files, "cargo": cargo_files, "vitest": vitest_files}
