"""Plays docs/tutorial.md on a terminal. As a script, it renews that page's output and docs/session.svg."""

import os
import pty
import re
import subprocess
import tempfile
import tty
from contextlib import suppress
from html import escape
from pathlib import Path

from lab import PROGRAM, ROOT, Lab

PAGE = ROOT / "docs/tutorial.md"
PICTURE = ROOT / "docs/session.svg"
STEP = re.compile(r"```sh\n(?P<commands>.*?)```\n(?:\n```text\n(?P<shown>.*?)```\n)?", re.DOTALL)
CODE = re.compile(r"\x1b\[(\d*)m")
STYLES = {"1": "strong", "2": "faint", "31": "bad", "32": "good", "33": "warning"}
FRAME = """\
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" role="img">
<title>Three agents' branches land, one of them after a scripted repair</title>
<style>
text {{ font: 14px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; white-space: pre; fill: #e6edf3 }}
.strong {{ font-weight: bold }} .faint {{ fill: #9198a1 }} .typed {{ fill: #79c0ff }}
.bad {{ fill: #ff7b72 }} .good {{ fill: #56d364 }} .warning {{ fill: #e3b341 }}
</style>
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
{lines}
</svg>
"""


def play(lab):
    """Each block of commands, with what it prints, colours included."""
    blocks = [step["commands"] for step in STEP.finditer(PAGE.read_text())]
    screen, terminal = pty.openpty()
    tty.setraw(terminal)
    with tempfile.TemporaryFile() as errors:
        shell = subprocess.Popen(
            ["bash", "-c", "printf '\\0'\n".join(blocks)],
            cwd=lab.folder,
            env=lab.env | {"PATH": f"{PROGRAM.parent}:{lab.env['PATH']}", "GIT_PAGER": "cat"},
            stdin=subprocess.DEVNULL,
            stdout=terminal,
            stderr=errors,
        )
        os.close(terminal)
        printed = b""
        with suppress(OSError):  # how a terminal says that its last writer has gone
            while part := os.read(screen, 4096):
                printed += part
        os.close(screen)
        code = shell.wait()
        errors.seek(0)
        assert (code, errors.read()) == (0, b"")
    text = printed.decode().replace(str(lab.folder), "/home/you")
    return list(zip(blocks, text.split("\0"), strict=True))


def plain(output):
    return re.sub(r" +$", "", CODE.sub("", output), flags=re.MULTILINE)


def without_ids(text):
    return re.sub(r"\b[0-9a-f]{7}\b", "COMMIT", text)


def spans(line):
    first, *rest = CODE.split(escape(line, quote=False))
    return first + "".join(
        f'<tspan class="{STYLES[code]}">{text}</tspan>' if code in STYLES else text
        for code, text in zip(rest[::2], rest[1::2], strict=True)
    )


def picture(steps):
    """The overview and the landing, whole."""
    lines, columns = [], 0
    for commands, output in steps:
        if commands == "handoff\n" or commands.startswith("handoff land --all"):
            lines.append(f'<tspan class="typed">$ {spans(commands.strip())}</tspan>')
            lines += map(spans, output.split("\n"))
            columns = max(columns, *map(len, f"$ {commands}{plain(output)}".split("\n")))
    return FRAME.format(
        width=round(columns * 8.5) + 40,
        height=len(lines) * 19 + 14,
        lines="\n".join(
            f'<text x="20" y="{30 + 19 * at}" xml:space="preserve">{line}</text>'
            for at, line in enumerate(lines)
            if line
        ),
    )


def page_with(steps):
    outputs = (plain(output) for _, output in steps)

    def renewed(step):
        output = next(outputs)
        return f"```sh\n{step['commands']}```\n" + (f"\n```text\n{output}```\n" if output else "")

    return STEP.sub(renewed, PAGE.read_text())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        played = play(Lab(Path(folder)))
    PAGE.write_text(page_with(played))
    PICTURE.write_text(picture(played))
