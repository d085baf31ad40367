"""A reader's terminal, in a folder of its own."""

import ast
import contextlib
import math
import os
import pty
import re
import struct
import subprocess


def save_npy(path, elements):
    """Nested lists become int64, or float64 if some element is a float."""
    shape = [len(elements)]
    while isinstance(elements[0], list):
        shape.append(len(elements[0]))
        elements = [element for row in elements for element in row]
    code, dtype = ("d", "f8") if float in map(type, elements) else ("q", "i8")
    header = repr({"descr": "<" + dtype, "fortran_order": False, "shape": tuple(shape)}) + "\n"
    data = struct.pack(f"<{math.prod(shape)}{code}", *elements)
    path.write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data)


def run(command, folder, environment):
    """Gives the exit code, and all that the command shows.

    A comment such as `# x is [3, 1]` first makes the file x.npy."""
    for name, elements in re.findall(r"(\w+) is (\[[^a-df-z]*\])", command.partition("#")[2]):
        save_npy(folder / f"{name}.npy", ast.literal_eval(elements))

    screen, terminal = pty.openpty()
    with subprocess.Popen(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=terminal,
        stderr=terminal,
    ) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux reports that the terminal was closed
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    return process.returncode, shown.decode().replace("\r\n", "\n")
