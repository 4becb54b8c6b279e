# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Compiled kernels on disk, by module, target and build of Pumice.

An entry is the SHA-256 of the rest of it, a line of JSON, and the code. It appears
whole, by a rename. One that is damaged in any way is compiled and written again.
"""

import contextlib
import functools
import hashlib
import json
import os
import tempfile
import warnings
from pathlib import Path
from typing import Any

from pumice import _core
from pumice.errors import Error
from pumice.program import Program

_MAX_BYTES = 64 << 20


def get_folder() -> Path:
    if chosen := os.environ.get("PUMICE_CACHE_DIR"):
        return Path(chosen)
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(caches, "pumice", "kernels")


@functools.cache
def identify_build() -> str:
    with open(_core.__file__, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _sign(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).digest()


def _is_whole(launch: dict[str, Any]) -> bool:
    """A call needs more of a launch file than its parser does."""
    return launch["arch"].isascii() and all(
        "bytes" in x and len(x.get("shape", ())) == len(x.get("strides", ()))
        for x in launch["args"]
        if x["role"] != "scalar"
    )


def _read(path: Path) -> Program | None:
    try:
        with path.open("rb") as file:
            digest, body = file.read(32), file.read(_MAX_BYTES + 1)
    except OSError:
        return None
    if len(body) > _MAX_BYTES or digest != _sign(path.name, body):
        return None
    # The hash does not show that it was Pumice that wrote the entry.
    texts, _, code = body.partition(b"\n")
    with contextlib.suppress(ValueError, KeyError, RecursionError, Error):
        match json.loads(texts):
            case [str(launch_file), str(remarks)] if code:
                program = Program(code, launch_file, remarks)
                return program if _is_whole(program.signature.file) else None
    return None


def _write(path: Path, program: Program) -> None:
    body = json.dumps([program.launch_file, program.remarks]).encode()
    body += b"\n" + program.code
    if len(body) > _MAX_BYTES:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(".tmp", dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(_sign(path.name, body) + body)
        os.replace(draft, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)


def compile_cached(module: str, arch: str) -> tuple[Program, bool]:
    """Also says whether the cache had it."""
    key = [identify_build(), arch, os.environ.get("PUMICE_NO_WORKSPACE"), module]
    path = get_folder() / hashlib.sha256(json.dumps(key).encode()).hexdigest()
    if program := _read(path):
        return program, True
    program = Program(*_core.Source(module.encode(), b"", arch, "").compile())
    try:
        _write(path, program)
    except OSError as error:
        warnings.warn(
            f"Pumice cannot keep kernels in {path.parent} ({error.strerror}); "
            "set PUMICE_CACHE_DIR to a folder that it may write",
            stacklevel=1,
        )
    return program, False
