"""Each tree's own servers."""

import shutil
import socket
import tempfile
import uuid
from pathlib import Path

import pytest
from applications import API, collide, verdicts
from lab import Lab, processes_with
from test_unprivileged import UserLab

MENU = {
    "menu/tea": "350",
    "tests/test_menu.py": """
        import urllib.request

        def test_menu():
            assert urllib.request.urlopen("http://127.0.0.1:8765/tea").read() == b"350"
        """,
}


def service(start, more="port = 8765"):
    return {"handoff.toml": f'[services.menu]\nstart = "{start}"\n{more}\n'}


def test_a_service_serves_the_tree_and_ends_with_it(lab):
    marker = uuid.uuid4().hex
    start = f"python3 -X {marker} -m http.server 8765 --directory menu"
    repo = lab.repo(API | MENU | service(start))
    assert repo.check().code == 0
    repo.write({"menu/tea": "3.5"})
    assert repo.check().code == 1
    assert not processes_with(marker)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (service("echo no disk; exit 1"), "no disk"),
        (service("sleep 100", 'port = 1\nsetup = "no-such-program"'), "no-such-program"),
        (service("sleep 100", 'ready = "no-such-probe"'), "no-such-probe"),
        (service("sleep 100", 'ready = "true"\nseed = "echo no table; false"'), "no table"),
    ],
    ids=["start", "setup", "ready", "seed"],
)
def test_a_service_that_does_not_start_on_the_base_gives_no_verdict(lab, files, cause):
    result = collide(lab.repo(API | files), {"a": {"a.py": ""}})
    assert (result.code, cause in result.err, "[services.menu]" in result.err) == (3, True, True)


@pytest.mark.slow
def test_a_change_that_breaks_the_service_is_at_fault(lab):
    repo = lab.repo(API | {"serve": "python3 -m http.server 8765"} | service("sh serve"))
    assert verdicts(collide(repo, {"a": {"serve": "exit 1"}})) == {"a": "fails-alone"}


def test_without_a_private_network_another_server_is_never_taken_for_ours(lab):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        result = lab.repo(API | service("sleep 100", f"port = {port}")).check("--sandbox=off")
    assert (result.code, "in use" in result.err) == (3, True)


@pytest.mark.parametrize(
    ("files", "server"),
    [
        ({"tests/test_a.py": "import pytest\ndef test_a(): pytest.skip('needs Redis')"}, "Redis"),
        (
            {"tests/test_a.py": "def test_a(): raise OSError('port 5432: Connection refused')"},
            "PostgreSQL",
        ),
        ({"conftest.py": "raise OSError('psycopg: connection refused')"}, "PostgreSQL"),
    ],
    ids=["skips", "fails", "does not start"],
)
def test_a_missed_server_is_named_with_what_to_write(lab, files, server):
    result = lab.repo(API | files).check()
    assert f"need {server}" in result.out + result.err
    assert "[services." in result.out + result.err


def databases(postgres, redis):
    return {
        "handoff.toml": f"""
            [tests]
            command = "python3 -m pytest"

            [services.db]
            setup = "initdb --no-sync $HANDOFF_SERVICE_DIR"
            start = "postgres -D $HANDOFF_SERVICE_DIR -p {postgres} -k $HANDOFF_SERVICE_DIR,/tmp"
            port = {postgres}
            ready = "pg_isready -h 127.0.0.1 -p {postgres}"
            seed = "psql -h 127.0.0.1 -p {postgres} -d postgres -f schema.sql"

            [services.cache]
            start = "redis-server --port {redis} --daemonize yes --dir $HANDOFF_SERVICE_DIR"
            port = {redis}
            """,
        "schema.sql": "create table tea (cents int); insert into tea values (350);",
        "test_db.py": f"""
            from subprocess import getoutput

            def test_postgres():
                psql = "psql -qAt -h 127.0.0.1 -p {postgres} -d postgres"
                assert getoutput(psql + " -c 'select * from tea'") == "350"

            def test_redis():
                assert getoutput("redis-cli -p {redis} incr runs") == "1"
            """,
    }


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.mark.needs_tools
@pytest.mark.parametrize("kind", [Lab, UserLab])
def test_trees_that_run_at_once_have_their_own_postgresql_and_redis(kind):
    folder = Path(tempfile.mkdtemp())
    try:
        lab = kind(folder)
        repo = lab.repo(databases(5432, 6379))
        wrong = "create table tea (cents int); insert into tea values (3);"
        branches = {"good": {"a.txt": ""}, "bad": {"schema.sql": wrong}}
        result = collide(repo, branches, "--each", "--jobs=2")
        assert verdicts(result) == {"good": "ok", "bad": "fails-alone"}, result
    finally:
        shutil.rmtree(folder)


@pytest.mark.needs_tools
@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_servers_run_without_a_sandbox_too(lab, sandbox):
    lab.break_bubblewrap()
    files = databases(free_port(), free_port())
    files["handoff.toml"] = files["handoff.toml"].replace("initdb", "initdb -U tester")
    # The repository lies in /tmp, so nothing new can be made there.
    files["handoff.toml"] = files["handoff.toml"].replace(",/tmp", "")
    lab.env["PGUSER"] = "tester"
    result = lab.repo(files).check("--sandbox", sandbox)
    assert (result.code, result["suite"]["passed"]) == (0, 2), result
