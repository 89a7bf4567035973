"""The model gateway and the built-in agent, against a scripted endpoint."""

import json
import threading

import pytest
from endpoint import Raw, Say
from lab import BILL, CONFIG, PRICES, wait_until, write_files

KEY = "sk-very-secret-key-0123456789"
SOLVE = [
    Say(call=("edit", {"path": "prices.py", "new": PRICES})),
    Say(call=("edit", {"path": "bill.py", "new": BILL})),
    Say("Done."),
]
BUSY = Say(call=("shell", {"command": "true"}))
FULL = Raw(400, '{"error": {"code": "context_length_exceeded"}}')
PRICED = CONFIG + "[prices.m]\ninput = 100\ncached = 10\noutput = 1000\n"
CLIENT = """
    import urllib.request, urllib.error, http.client
    def post(path, **body):
        request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/" + path, json.dumps(body).encode(),
                                         {"Content-Type": "application/json"})
        try:
            return urllib.request.urlopen(request)
        except urllib.error.HTTPError as error:
            return error
    """
every_api = pytest.mark.parametrize("api", ["chat/completions", "responses", "messages"])


def builtin(task, endpoint, *args, protocol="single"):
    return task.run(protocol, "--agent", "builtin", *endpoint.flags, *args)


def client(task, endpoint, source, *args):
    return task.run_script("single", CLIENT + source, *endpoint.flags, *args)


def stop_reason(result):
    return result["turns"][0]["stop_reason"]


def test_the_builtin_agent_solves_a_task_and_its_cost_is_reported(lab, endpoint):
    endpoint.play(*SOLVE)
    result = builtin(lab.task(PRICED), endpoint)
    assert (result["success"], result["model"], result["scripted"]) == (True, "m", False)
    assert (result["tokens"], result["cached_tokens"], result["calls"]) == (
        {"input": 3000, "output": 21},
        2970,
        3,
    )
    assert result["cost"] == pytest.approx(3 * (10 * 100 + 990 * 10 + 7 * 1000) / 1e6)
    assert {request.path for request in endpoint.requests} == {"/v1/chat/completions"}


@every_api
def test_cached_tokens_count_once_whole_or_streamed(lab, endpoint, api):
    task = lab.task()
    source = f"""
    for stream in (False, True):
        print(post("{api}", stream=stream, model="other", tools=[dict(type="web_search"), dict(name="f")]).read())
    """
    result = client(task, endpoint, source)
    assert result["tokens"] == {"input": 2000, "output": 14}
    assert task.reply("single-1").count("Done.") >= 2
    assert [(each.body["model"], each.body["tools"]) for each in endpoint.requests] == [
        ("m", [{"name": "f"}])
    ] * 2


def test_a_stream_reaches_the_agent_as_it_comes(lab, endpoint):
    go_on = threading.Event()
    endpoint.play(Say("Done.", pause=go_on))
    task = lab.task()
    source = """
    stream = post("chat/completions", stream=True)
    Path("first").write_bytes(stream.readline())
    print(stream.read().decode())
    """
    process = lab.start(*task.arguments("single", *task.script(CLIENT + source), *endpoint.flags))
    wait_until(
        lambda: any(
            b"Done." in file.read_bytes() for file in task.out.glob("unfinished/*/*/first")
        ),
        40,
    )
    go_on.set()
    assert process.wait(60) == 0
    assert "[DONE]" in task.reply("single-1")
    assert "usage" not in task.reply("single-1"), (
        "the chunk that only the gateway asked for stays there"
    )


def test_missing_usage_is_unknown_and_still_counts_against_a_cap(lab, endpoint):
    endpoint.play(BUSY, Say(call=BUSY.call, usage=False))
    result = builtin(lab.task(PRICED), endpoint, "--max-tokens", "3000")
    assert (result["tokens"], result["cost"], stop_reason(result)) == (None, None, "tokens")
    assert result["calls_without_usage"] == result["calls"] - 1


@pytest.mark.parametrize(
    "trouble",
    [
        Raw(429),
        Raw(500),
        Raw(529),
        Raw(200, '{"error": {"message": "overloaded"}}'),
        Raw(200, "<html>"),
    ],
    ids=lambda trouble: f"{trouble.status}{trouble.body[:3]}",
)
@pytest.mark.slow
def test_passing_trouble_is_retried_and_lasting_trouble_is_invalid(lab, endpoint, trouble):
    task = lab.task()
    endpoint.play(trouble, trouble, *SOLVE)
    result = builtin(task, endpoint)
    assert (result["success"], result["failed_attempts"], result["tokens"]) == (
        True,
        2,
        endpoint.tokens,
    )

    endpoint.play(SOLVE[0], trouble)
    result = builtin(task, endpoint, "--retries", "2")
    assert (result.code, result["status"], result["adpr"], result["failed_attempts"]) == (
        3,
        "invalid",
        None,
        3,
    )


@pytest.mark.parametrize(
    "refusal",
    [
        Raw(401, f"Incorrect key {KEY}"),
        Raw(402),
        Raw(429, '{"error": {"code": "insufficient_quota"}}'),
        Raw(400, "Your credit balance is too low"),
    ],
    ids=["key", "payment", "quota", "balance"],
)
@pytest.mark.slow
def test_a_refused_key_or_no_credit_is_invalid_at_once(lab, endpoint, refusal):
    lab.env["OPENAI_API_KEY"] = KEY
    endpoint.play(BUSY, refusal)
    task = lab.task()
    result = builtin(task, endpoint)
    assert (result.code, result["success"], len(endpoint.requests)) == (3, None, 2)
    assert KEY not in repr(result)
    assert not [
        path for path in task.out.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()
    ]


@pytest.mark.slow
def test_an_endpoint_that_is_down_silent_or_has_no_such_model_is_invalid(lab, endpoint):
    task = lab.task()
    endpoint.play(BUSY, Raw(404, "no such model"))
    assert "no such model" in builtin(task, endpoint)["reason"]
    never = threading.Event()
    endpoint.model = lambda _: never.wait(20) or Raw(500)
    assert builtin(task, endpoint, "--deadline", "1")["status"] == "invalid"
    never.set()
    endpoint.shutdown()
    endpoint.server_close()
    assert builtin(task, endpoint, "--retries", "0")["status"] == "invalid"


@every_api
@pytest.mark.slow
def test_a_stream_cut_midway_breaks_for_the_agent_too(lab, endpoint, api):
    source = f"""
    for _ in range(int(os.environ["TRIES"])):
        try:
            post("{api}", stream=True).read(); print("whole")
        except http.client.IncompleteRead:
            print("cut")
    """
    task = lab.task()
    for tries, status in ((1, "invalid"), (2, "valid")):
        endpoint.play(Say("Do", cut=True), Say("Done."))
        result = client(task, endpoint, source.replace('int(os.environ["TRIES"])', str(tries)))
        assert (result["status"], result["tokens"], result["calls_without_usage"]) == (
            status,
            None,
            1,
        )
    assert task.reply("single-1") == "cut\nwhole\n"


def test_an_error_that_opens_a_stream_is_retried_unseen(lab, endpoint):
    error = 'event: error\ndata: {"type": "error", "error": {"type": "overloaded_error"}}\n\n'
    endpoint.play(
        Raw(200, error, {"Content-Type": "text/event-stream", "Retry-After": "0"}), Say("Done.")
    )
    task = lab.task()
    result = client(task, endpoint, 'print(post("messages", stream=True).read())')
    assert (result["tokens"], "overloaded" in task.reply("single-1")) == (endpoint.tokens, False)


@pytest.mark.parametrize("sandbox", [pytest.param("auto", marks=pytest.mark.needs_linux), "off"])
def test_the_gateway_holds_the_key_and_serves_only_model_calls(lab, endpoint, sandbox):
    lab.env |= {"OPENAI_API_KEY": KEY, "ANTHROPIC_API_KEY": KEY + "-2"}
    task = lab.task()
    source = 'print(dict(os.environ), [post(path).status for path in ("chat/completions", "messages", "files", "../x")])'
    client(task, endpoint, source, "--sandbox", sandbox)
    assert KEY not in task.reply("single-1")
    assert "[200, 200, 404, 404]" in task.reply("single-1")
    openai, anthropic = endpoint.requests
    assert (openai.headers["authorization"], anthropic.headers["x-api-key"]) == (
        f"Bearer {KEY}",
        KEY + "-2",
    )


@pytest.mark.parametrize(
    ("limit", "calls", "reason"),
    [
        (["--max-responses", "4"], 4, "responses"),
        (["--max-tokens", "2500"], 3, "tokens"),
        (["--max-cost", "0.03"], 2, "cost"),
    ],
)
@pytest.mark.slow
def test_budgets_hold_the_same_for_every_agent(lab, endpoint, limit, calls, reason):
    endpoint.play(BUSY)
    task = lab.task(PRICED)
    for result in (
        builtin(task, endpoint, *limit),
        client(task, endpoint, 'while True: post("messages").read()', *limit),
    ):
        assert (result["status"], result["calls"], stop_reason(result)) == ("valid", calls, reason)


@pytest.mark.slow
def test_the_deadline_ends_the_builtin_agent_in_the_middle_of_a_command(lab, endpoint):
    endpoint.play(SOLVE[0], Say(call=("shell", {"command": "sleep 1000", "timeout": 2000})))
    result = builtin(lab.task(), endpoint, "--deadline", "3")
    assert (stop_reason(result), result.handoff["states"]) == ("deadline", ["100"])


@pytest.mark.slow
def test_the_builtin_agent_survives_malformed_calls_and_huge_output(lab, endpoint):
    calls = [
        ("shell", '{"command": '),
        ("shell", "[]"),
        ("dance", {}),
        ("edit", {"path": 5}),
        ("edit", {"path": "bill.py", "old": "absent", "new": ""}),
        ("edit", {"path": "bill.py", "old": "raise", "new": ""}),
        ("edit", {"path": "/usr/bin/evil", "new": ""}),
        ("shell", {"command": r"head -c 50000000 /dev/zero | tr '\0' '\377'; echo end"}),
        ("edit", {"path": "prices.py", "old": "raise NotImplementedError", "new": "return 350"}),
    ]
    endpoint.play(*[Say(call=call) for call in calls], Say(""), Say("<tool_call>oops"), *SOLVE[1:])
    assert builtin(lab.task(), endpoint)["success"]
    last = endpoint.requests[-1]
    assert [result.startswith("Error") for result in last.tool_results] == [True] * 7 + [False] * 3
    assert last.tool_results[7].endswith("end\n\n[exit code 0]")
    assert len(last.text) < 100_000
    assert all(
        isinstance(json.loads(call["function"]["arguments"]), dict)
        for each in last.body["messages"]
        for call in each.get("tool_calls", [])
    )


@pytest.mark.slow
def test_a_full_context_is_trimmed_or_else_ends_the_agent_with_a_score(lab, endpoint):
    task = lab.task()
    script = [Say(call=("shell", {"command": "seq 2000"}))] * 3 + [BUSY] * 20 + SOLVE
    endpoint.model = lambda request: FULL if len(request.text) > 6000 else script.pop(0)
    result = builtin(task, endpoint)
    assert (result["success"], stop_reason(result), result["failed_attempts"] > 3) == (
        True,
        "finished",
        True,
    )

    endpoint.play(SOLVE[0], FULL)
    result = builtin(task, endpoint)
    assert (result["status"], stop_reason(result), result.handoff["states"]) == (
        "valid",
        "context",
        ["100"],
    )
    assert stop_reason(client(task, endpoint, 'sys.exit(post("responses").status)')) == "context"


@pytest.mark.slow
def test_the_manager_has_its_own_model_and_its_own_account(lab, endpoint):
    def model(request):
        if request.body["model"] == "boss":
            return Say(
                '{"assign": [{"unit": "bill", "instruction": "Go"}, {"unit": "prices"}]}'
                if "Plan the work" in request.text
                else "Fine."
            )
        return SOLVE[2] if request.tool_results else SOLVE["Your unit: bill" in request.text]

    endpoint.model = model
    write_files(lab.home, {".config/handoff/prices.toml": "[prices.boss]\ninput = 1\noutput = 0"})
    task = lab.task()
    result = builtin(task, endpoint, "--manager-model", "boss", protocol="async-manager")
    assert (result["success"], result["tokens"], result["cost"]) == (True, endpoint.tokens, None)
    assert {role: each["calls"] for role, each in result["roles"].items()} == {
        "manager": 7,
        "specialist": 4,
    }
    assert result["roles"]["manager"]["cost"] == pytest.approx(0.007)
    assert "Go" in task.prompt("specialist-bill-1")
