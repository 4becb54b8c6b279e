# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""How the scripts of test, bench and utils run `pumice` and the programs around it.

A command is given word by word, and a word may be anything that prints, such as a
path. A program without a folder is looked up in PATH, where lit puts the build under
test. Only the standard library may be used here.
"""

import math
import shlex
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
TOOLS = ROOT / "build" / "bin"

# The exit statuses of docs/command-line.md. A wrong result also gives INVALID.
DONE, INVALID, UNSUPPORTED, UNAVAILABLE = 0, 1, 2, 77
_NAMES = {INVALID: "invalid", UNSUPPORTED: "unsupported", UNAVAILABLE: "unavailable"}


class ToolError(Exception):
    """A command did not end as expected."""


def describe_status(status: int | None) -> str:
    if status is None:
        return "no answer by its deadline"
    if status < 0:
        return f"signal {-status}"
    return f"status {status}" + (f" ({_NAMES[status]})" if status in _NAMES else "")


@dataclass(frozen=True)
class Finished:
    command: list[str]
    # None if it was killed at its deadline, and negative for another signal.
    status: int | None
    # Standard output and standard error.
    data: bytes
    errors: str

    @property
    def output(self) -> str:
        return self.data.decode()

    @property
    def printed(self) -> str:
        """Both streams."""
        return self.data.decode(errors="replace") + self.errors

    def check(self, status: int = DONE, cause: str = "") -> "Finished":
        """It must have this status, and `cause` must be on standard error."""
        if self.status != status:
            fault = f"not {describe_status(status)}"
        elif cause not in self.errors:
            fault = f"but its errors lack {cause!r}"
        else:
            return self
        raise ToolError(
            f"{shlex.join(self.command)[:1000]}\n"
            f"gave {describe_status(self.status)}, {fault}:\n"
            f"{self.data[:1000].decode(errors='replace')}{self.errors[:3000]}".rstrip()
        )


def attempt(
    *command: object,
    text: str | bytes = b"",
    deadline: float | None = None,
    **options: Any,
) -> Finished:
    """Runs a command on `text`, however it ends. `options` go to subprocess.run."""
    words = list(map(str, command))
    if "stdin" not in options:
        options["input"] = text.encode() if isinstance(text, str) else text
    try:
        done = subprocess.run(words, capture_output=True, timeout=deadline, **options)
    except subprocess.TimeoutExpired:
        return Finished(words, None, b"", "")
    except (FileNotFoundError, PermissionError) as error:
        advice = f"cannot run {words[0]}: {error.strerror}; build or install it\n"
        return Finished(words, UNAVAILABLE, b"", advice)
    errors = done.stderr.decode(errors="replace")
    return Finished(words, done.returncode, done.stdout, errors)


def run(*command: object, **options: Any) -> str:
    """The standard output of a command that must succeed."""
    return attempt(*command, **options).check().output


class Batch:
    """A `pumice batch`, which spares each command the start of a process."""

    _END = b"pumice: exit status "

    def __init__(self, pumice: str | Path, **options: Any) -> None:
        pipe, merged = subprocess.PIPE, subprocess.STDOUT
        self._process = subprocess.Popen(
            [pumice, "batch"], stdin=pipe, stdout=pipe, stderr=merged, **options
        )

    def attempt(self, *arguments: object, deadline: float | None = None) -> Finished:
        """Both streams come back as standard output."""
        process, words = self._process, ["pumice", *map(str, arguments)]
        assert process.stdin and process.stdout
        data, end = b"", time.monotonic() + (deadline or math.inf)
        watchdog = threading.Timer(deadline or 0, process.kill)
        process.stdin.write(f"{shlex.join(words[1:])}\n".encode())
        process.stdin.flush()
        if deadline:
            watchdog.start()
        try:
            for line in process.stdout:
                if line.startswith(self._END):
                    return Finished(words, int(line.removeprefix(self._END)), data, "")
                data += line
        finally:
            watchdog.cancel()
        status = process.wait() if time.monotonic() < end else None
        return Finished(words, status, data, "")

    def close(self) -> None:
        self._process.communicate()
