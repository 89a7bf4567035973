"""The manual page and the completions."""

import os
import pty
import re
import select
import time

import pytest
from lab import PROGRAM, write_files

COMPLETIONS = {
    "ch": {"check", "chain"},
    "-C . colli": {"collide"},
    "check --no-": {"--no-suite", "--no-cache"},
    "check --sandbox ": {"auto", "off"},
    "check --sandbox off --trust si": {"side"},
    "collide main si": {"side"},
    "hook install c": {"claude", "codex", "copilot", "cursor"},
    "run task --protocol async-m": {"async-manager", "async-manager-ro"},
    "check --config hand": {"handoff.toml"},
    "check main..si": {"main..side"},
    "check --sandbox=of": {"--sandbox=off"},
    "check --config=hand": {"--config=handoff.toml"},
}


def commands(lab):
    return re.findall(r"^  ([a-z]+)  ", lab.handoff("--help").out, re.MULTILINE)


def test_every_command_has_an_example_and_every_flag_is_in_the_manual_page(lab):
    page = lab.handoff("--man-page").out.replace("\\-", "-").replace("\\&", "")
    assert len(commands(lab)) >= 14
    for command in commands(lab):
        usage = lab.handoff(command, "--help").out
        assert f"Example:\n  handoff {command}" in usage
        section = page.split(f".SS handoff {command} ")[1].split("\n.S")[0]
        assert all(flag in section for flag in re.findall(r"--[a-z-]+", usage))
    assert re.fullmatch(r"handoff \d+\.\d+\.\d+\n", lab.handoff("--version").out)


@pytest.mark.needs_tools
def test_the_manual_page_has_no_flaw(lab):
    write_files(lab.folder, {"handoff.1": lab.handoff("--man-page").out})
    shown = lab.call("man", "--warnings", "--local-file", "handoff.1")
    assert (shown.err, "--min-adpr X" in shown.out) == ("", True)


def complete_in_bash(lab, repo, line):
    script = """source <(handoff --completions bash); COMP_WORDS=(handoff "$@"); COMP_CWORD=$#
        _handoff; printf '%s\\n' "${COMPREPLY[@]}" """
    words = line.replace("=", " = ").split(" ")  # bash ends a word there, and keeps what is before
    kept = "".join(re.findall(r"\S+=", line))
    offered = lab.call("bash", "-c", script, "-", *words, cwd=repo.path).out.split()
    return {kept + each for each in offered}


def complete_in_fish(lab, repo, line):
    script = f"handoff --completions fish | source; complete --do-complete 'handoff {line}'"
    lines = lab.call("fish", "--no-config", "-c", script, cwd=repo.path).out.splitlines()
    return {each.split("\t")[0] for each in lines}


def complete_in_zsh(lab, repo, line):
    """zsh completes only on a terminal. This one inserts all the matches, and prints them."""
    settings = f"""fpath=({lab.home} $fpath); autoload -U compinit; compinit -u
        zle -C all complete-word _generic; zstyle ':completion:all:*' completer _all_matches _complete
        zstyle ':completion:all:*' insert true; bindkey '^I' all; cd {repo.path}; PS1=READY
        handoff() {{ print -r -- "<$*>"; exit }}"""
    script = lab.handoff("--completions", "zsh").out
    write_files(lab.home, {".zshrc": settings, "_handoff": script.encode()})
    pid, terminal = pty.fork()
    if pid == 0:
        os.execvpe("zsh", ["zsh", "-i"], lab.env)
    shown, keys, deadline = b"", f"handoff {line}\t\n".encode(), time.monotonic() + 60
    while not (words := re.search(rb"<(.*)>", shown)) and time.monotonic() < deadline:
        shown += os.read(terminal, 4096) if select.select([terminal], [], [], 1)[0] else b""
        if b"READY" in shown:
            keys = keys[os.write(terminal, keys) :]
    os.close(terminal)
    os.waitpid(pid, 0)
    return set(words[1].decode().split()[line.count(" ") :])


@pytest.mark.parametrize(
    "complete",
    [
        complete_in_bash,
        pytest.param(complete_in_zsh, marks=pytest.mark.needs_tools),
        pytest.param(complete_in_fish, marks=pytest.mark.needs_tools),
    ],
)
def test_completions(lab, shop, complete):
    lab.env["PATH"] = f"{PROGRAM.parent}:{lab.env['PATH']}"
    shop.git("branch", "side")
    shop.git("branch", "$(touch${IFS}run)")
    assert {line: complete(lab, shop, line) for line in COMPLETIONS} == COMPLETIONS
    assert not (shop.path / "run").exists()
