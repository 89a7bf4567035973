#include <gmock/gmock.h>

#include "config/config.hpp"
#include "judge/routing.hpp"
#include "projects/finder.hpp"
#include "sys/scratch.hpp"

// What is found in a tree, and which project gets which selector.
namespace handoff::projects {
namespace {

using Files = std::map<std::string, std::string>;

struct Row {
  std::string name;
  Files files;
  Strings found;  ///< each as "id = command line"
  std::string config;
};

std::string scripts(const std::string& text, const std::string& more = "") {
  return R"({"scripts": {)" + text + "}" + (more.empty() ? "" : ", " + more) + "}";
}

constexpr auto plain_test = "def test_a(): pass";

std::vector<Row> folders() {
  return {
      {"TwoLanguagesInFolders",
       {{"api/pyproject.toml", ""},
        {"api/tests/test_a.py", plain_test},
        {"web/package.json", scripts(R"("test": "vitest")")}},
       {"api/pyproject.toml::tests:python = (cd api && python -m pytest)",
        "web/package.json::tests:vitest = (cd web && vitest)"}},
      {"FixturesExamplesAndVendoredCode",
       {{"go.mod", ""},
        {"testdata/a/go.mod", ""},
        {"examples/b/Cargo.toml", ""},
        {"vendor/c/test_c.py", plain_test},
        {"tests/cases/d/package.json", scripts(R"("test": "jest")")}},
       {"go.mod::tests:go = go test"}},
      {"GoModulesInAndOutOfAWorkspace",
       {{"go.work", "use (\n ./a\n)"}, {"a/go.mod", ""}, {"b/go.mod", ""}},
       {"a/go.mod::tests:go = (cd a && go test)",
        "b/go.mod::tests:go = (cd b && GOWORK=off go test)"}},
      {"ACargoWorkspace",
       {{"Cargo.toml", "[package]\nname = 'a'\n[workspace]\nexclude = ['out']"},
        {"in/Cargo.toml", "[package]"},
        {"out/Cargo.toml", "[package]"}},
       {"Cargo.toml::tests:cargo = cargo test --workspace",
        "out/Cargo.toml::tests:cargo = (cd out && cargo test)"}},
      {"PythonMembersThatTheRootRuns",
       {{"pyproject.toml", "[tool.pytest.ini_options]"},
        {"libs/a/pyproject.toml", ""},
        {"libs/a/test_a.py", plain_test}},
       {"pyproject.toml::tests:python = python -m pytest"}},
      {"APythonMemberOutsideTestpaths",
       {{"pytest.ini", "[pytest]\ntestpaths = tests\n"},
        {"tests/test_a.py", plain_test},
        {"lib/setup.py", ""},
        {"lib/test_b.py", plain_test}},
       {"pytest.ini::tests:python = python -m pytest",
        "lib/setup.py::tests:python = (cd lib && python -m pytest)"}},
      {"TheFlagsOfMakeTest",
       {{"Makefile", "ARGS ?= -m 'not live'\ntest:\n\tREGION=eu uv run pytest $(ARGS) tests\n"},
        {"tests/test_a.py", plain_test}},
       {".::tests:python = REGION=eu python -m pytest -m 'not live' tests"}},
      {"TestCasesInOneFile",
       {{"tests.py", "import unittest"}},
       {".::tests:python = python -m unittest discover"}},
      {"OnlyAMakefile",
       {{"Makefile", "test: fmt app\n\t./app\nfmt:\n\tindent *.c\napp:\n\tcc -o app a.c\n"}},
       {"Makefile::tests:make = make -o fmt test"}},
      {"AMakefileThatAlsoRunsAScript",
       {{"Makefile", "test:\n\tgo test ./...\n\t./e2e.sh\n"}, {"go.mod", ""}, {"e2e.sh", "true"}},
       {"go.mod::tests:go = go test", "Makefile::tests:make = make test"}},
      {"AMakefileThatRunsKnownProjects",
       {{"Makefile", "test:\n\tcd a && go test ./...\n"}, {"a/go.mod", ""}},
       {"a/go.mod::tests:go = (cd a && go test)"}},
  };
}

std::vector<Row> node_scripts() {
  return {
      {"ScriptsThatRunScripts",
       {{"package.json",
         scripts(R"("pretest": "node gen.js", "test": "npm run lint && TZ=UTC npm run unit -- -i",
                    "unit": "jest", "lint": "eslint --fix .", "posttest": "codecov")")}},
       {"package.json::tests:jest = (node gen.js) && TZ=UTC jest -i",
        "package.json::check:eslint = eslint ."}},
      {"NothingThatFormatsOrPublishes",
       {{"package.json",
         scripts(R"("test": "prettier --write . && npm run deploy && mocha && npm publish",
                    "deploy": "./ship", "lint": "prettier -w . && biome check --write .")")}},
       {"package.json::tests:mocha = mocha", "package.json::check:biome = biome check ."}},
      {"NpmsPlaceholder",
       {{"package.json", scripts(R"("test": "echo \"Error: no test specified\" && exit 1")")}},
       {}},
      {"AnUnknownRunner",
       {{"package.json", scripts(R"("test": "ava || tap")")}},
       {"package.json::tests:script = ava || tap"}},
      {"AScriptThatGoesWhereNoProjectIs",
       {{"package.json", scripts(R"("test": "jest && cd cli && ./try")")},
        {"a/package.json", "{}"}},
       {"package.json::tests:script = jest && cd cli && ./try"}},
      {"AWorkspaceWhosePackagesHaveNoScripts",
       {{"package.json", scripts(R"("test": "nx run-many -t test")")}, {"a/package.json", "{}"}},
       {"package.json::tests:script = nx run-many -t test"}},
      {"AScriptThatRunsItself", {{"package.json", scripts(R"("test": "npm test")")}}, {}},
      {"AWorkspaceWithABuiltPackage",
       {{"package.json", scripts(R"("test": "yarn lerna run test")")},
        {"pnpm-workspace.yaml", "packages:\n  - 'p/*' # all\nother:\n  - examples/*\n"},
        {"p/a/package.json", scripts(R"("build": "tsup")", R"("name": "a", "main": "dist/i.js")")},
        {"p/b/package.json",
         scripts(R"("test": "node --test")", R"("dependencies": {"a": "workspace:*"})")}},
       {"p/b/package.json::tests:node = (cd p/b && node --test)",
        "p/a/package.json::check:build = (cd p/a && tsup)"}},
      {"TestsThatLieInTheBuild",
       {{"package.json",
         scripts(R"("test": "mocha dist/test", "build": "swc")", R"("main": "dist/i.js")")}},
       {"package.json::tests:mocha = mocha dist/test", "package.json::check:build = swc"}},
      {"AManifestAsWindowsSavesIt",
       {{"package.json", "\xEF\xBB\xBF{\r\n\"scripts\": {\"test\": \"bun test\"}}\r\n"}},
       {"package.json::tests:bun = bun test"}},
  };
}

std::vector<Row> checks_and_settings() {
  const Files two{{"pytest.ini", ""},
                  {"test_a.py", plain_test},
                  {"ruff.toml", ""},
                  {"web/package.json", scripts(R"("test": "jest")")}};
  return {
      {"PythonChecks",
       {{"pyproject.toml", "[tool.mypy]\n[tool.ruff]\nfix = true\n[tool.pyright]"},
        {"app/__init__.py", ""},
        {"alembic.ini", "[alembic]\nscript_location = m"},
        {"scripts/lint.sh",
         "ruff format app\nruff check --fix-only\nruff check --diff\nruff check --exit-zero\n"
         "ruff check app --fix\n"}},
       {"pyproject.toml::check:mypy = python -m mypy app",
        "pyproject.toml::check:pyright = pyright",
        "pyproject.toml::check:ruff = ruff check --no-fix app",
        "alembic.ini::check:migrations = python -m alembic heads"}},
      {"ToolsThatToxOnlyNames",
       {{"pyproject.toml", "[tool.mypy]\n[tool.ruff]"},
        {"src/a.py", ""},
        {"tox.ini",
         "[tox]\r\nenv_list =\r\n  mypy\r\n[testenv]\r\ndeps =\r\n  pyright\r\n  mypy\r\n"
         "commands =\r\n# types\r\n  {envpython} -m mypy \\\r\n    . {posargs}\r\n"
         "[testenv:lint]\r\ncommands=ruff check {posargs:src}"}},
       {"pyproject.toml::check:mypy = python -m mypy .",
        "pyproject.toml::check:ruff = ruff check --no-fix src"}},
      {"ToolsThatCIOnlyNames",
       {{"pyproject.toml", "[tool.mypy]\n[tool.ruff]"},
        {"src/a.py", ""},
        {".gitlab-ci.yml", "stages:\n- mypy\nlint:\n  script:\n  - ruff check src"},
        {".github/workflows/ci.yml",
         "    needs:\n      - mypy\n    steps:\n    - run: |\n        make\n\n"
         "        mypy --strict .\n    - name: a"}},
       {"pyproject.toml::check:mypy = python -m mypy --strict .",
        "pyproject.toml::check:ruff = ruff check --no-fix src"}},
      {"ChecksThatCIRuns",
       {{"go.mod", ""},
        {"r/Cargo.toml", ""},
        {".github/workflows/ci.yml",
         "  - run: go vet ./...\n  - run: cargo clippy -- -D warnings"}},
       {"go.mod::tests:go = go test", "r/Cargo.toml::tests:cargo = (cd r && cargo test)",
        "go.mod::check:vet = go vet ./...",
        "r/Cargo.toml::check:clippy = (cd r && cargo clippy -- -D warnings)"}},
      {"SettingsForTheRootLeaveTheRest",
       two,
       {"handoff.toml::tests:pytest = pytest -x", "web/package.json::tests:jest = (cd web && jest)",
        "ruff.toml::check:ruff = ruff check --no-fix"},
       "[tests]\ncommand = 'pytest -x'"},
      {"SkippedAndDeclaredEntries",
       two,
       {"pytest.ini::tests:python = python -m pytest", "handoff.toml::check:size = (cd web && du)"},
       "[projects.web]\nskip = true\n[checks.ruff]\nskip = true\n"
       "[checks.size]\ncommand = 'du'\nproject = 'web'"},
      {"ACommandThatTakesNoArguments",
       {{"test_a.py", plain_test}, {"run.sh", "pytest"}},
       {"handoff.toml::tests:command = ./run.sh"},
       "[tests]\ncommand = './run.sh'"},
      {"ABuildForOneOfTwoProjectsInAFolder",
       {{"package.json", scripts(R"("test": "grunt")")}, {"test_a.py", plain_test}},
       {".::tests:python = (gen) && python -m pytest", "package.json::tests:script = grunt"},
       "[tests]\nbuild = 'gen'"},
      {"ABuildForTestsThatLieBelow",
       {{"api/pytest.ini", ""}, {"api/test_a.py", plain_test}},
       {"handoff.toml::tests:pytest = (gen) && python -m pytest"},
       "[tests]\nbuild = 'gen'"},
      {"PyrightForPublishedTypesOnly",
       {{"pyproject.toml",
         "[tool.pyright]\n[tool.tox]\ncommands = [['pyright', '--verifytypes']]"}},
       {}},
      {"ARunnerForTestsThatLieBelow",
       {{"api/pytest.ini", ""}, {"api/test_a.py", plain_test}},
       {"handoff.toml::tests:pytest = python -m pytest"},
       "[tests]\nrunner = 'pytest'"},
  };
}

class Trees : public testing::TestWithParam<Row> {
 protected:
  handoff::Setup setup_of(const Files& files, const std::string& config = "") {
    std::vector<git::Entry> entries;
    Strings texts;
    for (const auto& [path, text] : files) {
      entries.push_back({"100644", "", path});
      texts.push_back(text);
    }
    const TreeId tree = store.edit(store.empty_tree(), store.write_all(entries, texts));
    return Finder(store, config::parse(config, "the test", "/"), tree).setup_of(tree);
  }

  sys::ScratchFolder scratch;
  git::Store store = git::Store::own(scratch.path(), "sha1");
};

TEST_P(Trees, HaveTheseProjectsAndChecks) {
  const auto [projects, checks] = setup_of(GetParam().files, GetParam().config);
  Strings found;
  for (const auto* list : {&projects, &checks}) {
    for (const auto& each : *list) found.push_back(each.id + " = " + command_line(each));
  }
  EXPECT_THAT(found, testing::UnorderedElementsAreArray(GetParam().found));
}

std::string name_of_row(const testing::TestParamInfo<Row>& each) { return each.param.name; }

INSTANTIATE_TEST_SUITE_P(Folders, Trees, testing::ValuesIn(folders()), name_of_row);
INSTANTIATE_TEST_SUITE_P(Scripts, Trees, testing::ValuesIn(node_scripts()), name_of_row);
INSTANTIATE_TEST_SUITE_P(Checks, Trees, testing::ValuesIn(checks_and_settings()), name_of_row);

TEST(Routing, ASelectorGoesOnlyToTheProjectsThatMayHoldIt) {
  const codegraph::ProjectMap map(
      {.projects = {{"pytest.ini::tests:python", ".", {.runner = "pytest"}},
                    {"web/package.json::tests:jest", "web", {.runner = "jest"}},
                    {"cli/go.mod::tests:go", "cli", {.runner = "go"}}},
       .checks = {{"ruff.toml::check:ruff", ".", {.runner = "command"}}}});
  const std::map<std::string, Strings> expected{
      {"tests/test_a.py::test_b", {".: tests/test_a.py::test_b"}},
      {"web/a.test.js::b", {"web: a.test.js::b"}},
      {"web/tool/test_a.py", {".: web/tool/test_a.py"}},
      {"cli::TestA", {"cli: .::TestA"}},
      {"web", {"web: "}},
      {"ruff.toml", {".: "}},
      {"ruff.toml::check:ruff", {".: "}}};
  for (const auto& [selector, parts] : expected) {
    Strings found;
    for (const auto* list : {&map.setup().projects, &map.setup().checks}) {
      for (const auto& each : *list) {
        if (const auto part = judge::part_for(each, {{selector}}, map))
          found.push_back(each.root + ": " + join(part->selectors, " "));
      }
    }
    EXPECT_EQ(found, parts) << selector;
  }
}

}  // namespace
}  // namespace handoff::projects
