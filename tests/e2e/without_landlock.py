"""Runs a command as on a kernel that has no Landlock: `python without_landlock.py COMMAND...`."""

import ctypes
import errno
import os
import struct
import sys

CREATE_RULESET = 444  # on every architecture
LIBC = ctypes.CDLL(None, use_errno=True)


def has_landlock():
    return LIBC.syscall(CREATE_RULESET, None, 0, 1) >= 2


def main():
    load, jump_if_equal, answer, refuse, allow = 0x20, 0x15, 0x06, 0x50000, 0x7FFF0000
    steps = [
        (load, 0, 0, 0),
        (jump_if_equal, 0, 1, CREATE_RULESET),
        (answer, 0, 0, refuse | errno.ENOSYS),
        (answer, 0, 0, allow),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in steps))
    no_new_privileges, set_seccomp, by_filter = 38, 22, 2
    assert LIBC.prctl(no_new_privileges, 1, 0, 0, 0) == 0
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    assert LIBC.prctl(set_seccomp, by_filter, program, 0, 0) == 0
    os.execv(sys.argv[1], sys.argv[1:])


if __name__ == "__main__":
    main()
