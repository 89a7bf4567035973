"""A warm worker's view of its sandbox: which paths are the tree's, and what a run left behind."""

from __future__ import annotations

import os
import re
import shutil
from typing import NamedTuple

TEMPORARY = ("/tmp", "/var/tmp")


class Mount(NamedTuple):
    source: tuple[str, str]  # a device, and a folder on it
    kind: str
    writable: bool


def read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            return file.read()
    except FileNotFoundError:
        return ""


def read_mounts() -> dict[str, Mount]:
    """By place. A later line of proc(5)'s mountinfo lies over an earlier one."""
    mounts: dict[str, Mount] = {}
    for line in read("/proc/self/mountinfo").splitlines():
        fields = line.split(" ")
        place = re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), fields[4])
        kind = fields[fields.index("-") + 1]
        mounts = {each: mounts[each] for each in mounts if not each.startswith(place + "/")}
        mounts[place] = Mount((fields[2], fields[3]), kind, "rw" in fields[5].split(","))
    return mounts


def processes() -> list[str]:
    return [name for name in os.listdir("/proc") if name.isdigit()]


class Sandbox:
    def __init__(self) -> None:
        self.tree = os.getcwd()
        self._mounts = read_mounts()
        # `restore` deletes files, so it must be certain that they are nobody else's.
        if read("/proc/1/comm") != "bwrap\n" or self._mounts["/tmp"].source[1] != "/":
            raise RuntimeError("this is not a private sandbox")
        self._source = self._mounts[self.tree].source
        self._private = [
            place
            for place, mount in self._mounts.items()
            if mount.writable
            and mount.kind in ("tmpfs", "overlay")
            and mount.source[0] != self._source[0]
            and os.path.isdir(place)
        ]
        self._temporary = [
            place
            for place in TEMPORARY
            if place in self._private and self._mounts[place].kind == "tmpfs"
        ]
        self._folders: dict[str, set[str]] = {}
        self._known_processes: list[str] = []
        self._state: object = None

    def is_in_tree(self, path: str) -> bool:
        """At any of the paths where it is shown, and not in what is mounted inside it."""
        return any(
            self._mounts[self._mount_point(each)].source == self._source
            for each in {os.path.abspath(path), os.path.realpath(path)}
        )

    def _mount_point(self, path: str) -> str:
        while path not in self._mounts:
            path = os.path.dirname(path)
        return path

    def is_intact(self, wanted: list[str]) -> bool:
        """A mount goes when the folder under it is removed, perhaps before our first look."""
        return read_mounts() == self._mounts and all(each in self._mounts for each in wanted)

    def remember(self) -> None:
        waiting = self._temporary[:]
        while waiting:
            folder = waiting.pop()
            self._folders[folder] = {os.path.join(folder, name) for name in os.listdir(folder)}
            waiting += [
                path
                for path in self._folders[folder]
                if os.path.isdir(path) and not os.path.islink(path) and path not in self._mounts
            ]
        self._known_processes = processes()
        self._state = self._observe()

    def restore(self) -> bool:
        """Removes a run's temporary files. False if anything else is not as it was."""
        try:
            if processes() != self._known_processes:
                return False
            for folder, known in self._folders.items():
                for entry in os.scandir(folder):
                    if entry.path not in known:
                        is_folder = entry.is_dir(follow_symlinks=False)
                        (shutil.rmtree if is_folder else os.remove)(entry.path)
            return self._observe() == self._state
        except (OSError, RecursionError):
            return False

    def _observe(self) -> object:
        """Any write to an overlay takes an inode of the memory that holds its changes."""
        return (
            [(os.statvfs(place).f_ffree, os.statvfs(place).f_bfree) for place in self._private],
            [os.stat(place).st_mode for place in (*self._private, *self._folders)],
            [set(os.listdir(folder)) for folder in self._folders],
            [read(f"/proc/sysvipc/{kind}") for kind in ("shm", "sem", "msg")],
            # A connection that is still closing holds its port.
            re.findall(
                r"(?:inuse|tw) \d+", read("/proc/net/sockstat") + read("/proc/net/sockstat6")
            ),
        )
