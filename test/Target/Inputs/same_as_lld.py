# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Compares the loaded image of a module's code object with that of lld's."""

import struct
import sys
from pathlib import Path

from pumice_tool import run


def loaded_bytes(path):
    data = bytearray(Path(path).read_bytes())
    (start,), (count,) = (
        struct.unpack_from("<Q", data, 32),
        struct.unpack_from("<H", data, 56),
    )
    segments = [
        struct.unpack_from("<IIQQQQ", data, start + 56 * i) for i in range(count)
    ]
    # Where the section headers lie, and how many there are, may differ.
    data[40:48], data[60:64] = bytes(8), bytes(4)
    return data[: max(offset + size for _, _, offset, _, _, size in segments)]


stem, arch, *given = sys.argv[1:]
run("pumice", "compile", *given, "--arch", arch, "-o", f"{stem}.ours")
run("pumice", "compile", *given, "--arch", arch, "--emit", "asm", "-o", f"{stem}.s")
target = ["-triple=amdgcn-amd-amdhsa", f"-mcpu={arch}", "-filetype=obj"]
run("llvm-mc", *target, f"{stem}.s", "-o", f"{stem}.o")
run("ld.lld", "-shared", f"{stem}.o", "-o", f"{stem}.lld")
ours, theirs = loaded_bytes(f"{stem}.ours"), loaded_bytes(f"{stem}.lld")
assert len(ours) == len(theirs), (len(ours), len(theirs))
differing = [hex(i) for i in range(len(ours)) if ours[i] != theirs[i]]
assert not differing, differing[:20]
