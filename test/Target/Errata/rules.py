# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""Two neighbours get exactly the no-ops that their chip needs between them."""

import re
import sys
from collections import defaultdict
from pathlib import Path

from pumice_tool import run

IMPLICIT = ", implicit $mode, implicit $exec"


def expand(text):
    """MIR for `v3`, `s[0:3]` and `a[0:3]`."""

    def spell(match):
        first = int(match[2] or match[3])
        numbers = range(first, int(match[4] or first) + 1)
        return "$" + "_".join(f"{match[1]}gpr{n}" for n in numbers)

    return re.sub(r"\b([vsa])(?:(\d+)\b|\[(\d+):(\d+)\])", spell, text)


def mov(to, source):
    return f"{to} = V_MOV_B32_e32 {source}, implicit $exec"


def store(kind, data, offset):
    address = f"v9, s[0:3], {offset}, 0, 0, 0"
    return f"BUFFER_STORE_{kind}_OFFEN {data}, {address}, implicit $exec"


def mfma(result, a, c, name="16X16X16F16", b="v[22:23]"):
    form = "_vgprcd" if result[0] == "v" else ""
    return f"{result} = V_MFMA_F32_{name}{form}_e64 {a}, {b}, {c}, 0, 0, 0{IMPLICIT}"


def wmma(result="v[0:7]", a="v[8:15]", c="v[24:31]"):
    name = "V_WMMA_F32_16X16X32_F16_w32_threeaddr"
    return f"{result} = {name} 8, {a}, 8, v[16:23], 8, {c}, 0, 0, 0, 0, implicit $exec"


def dual(x, y):
    name = "V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx1250"
    return f"{x}, {y} = {name} v50, v51, implicit $exec"


def dot(result, a, c):
    name = "V_DOT2C_F32_F16_e32"
    return f"{result} = {name} {a}, v21, {c}{IMPLICIT}"


MFMA = mfma("v[0:3]", "v[20:21]", "v[4:7]")
MFMA_F32 = mfma("v[0:3]", "v20", "v[4:7]", "16X16X4F32", "v21")
MFMA_AGPR = mfma("a[0:3]", "v[20:21]", "a[4:7]")
MIX = f"v0 = V_FMA_MIXHI_F16 0, v1, 0, v2, 0, 0, 0, v0, 0, 0{IMPLICIT}"
TO_SCALAR = "s4 = V_READFIRSTLANE_B32 v1, implicit $exec"
COMPARE = "V_CMP_EQ_U32_e32 v1, v2, implicit-def $vcc, implicit $exec"
SET_EXEC = (
    "V_CMPX_EQ_U32_e32 v1, v2, implicit-def $vcc, implicit-def $exec, implicit $exec"
)
DPP = "v5 = V_MOV_B32_dpp v5, v0, 177, 15, 15, 1, implicit $exec"
SET_MODE = "S_SETREG_IMM32_B32 0, 2177, implicit-def $mode, implicit $mode"
EXP = f"v0 = V_EXP_F32_e32 v1{IMPLICIT}"
SWAP = "v0, v5 = V_PERMLANE32_SWAP_B32_e32 v0, v5, implicit $exec"

CDNA = ["gfx90a", "gfx942", "gfx950", "gfx9-4-generic"]
# Each row has the two instructions, and the wait states on each of the chips.
TABLES = {
    tuple(CDNA): [
        (store("DWORDX4", "v[0:3]", "s4"), mov("v3", 0), [1, 1, 1, 1]),
        (store("DWORDX4", "v[0:3]", 0), mov("v3", 0), [1, 2, 2, 2]),
        (store("DWORDX4", "v[0:3]", "s4"), mov("v4", "v3"), [0, 0, 0, 0]),
        (store("DWORDX2", "v[0:1]", "s4"), mov("v1", 0), [0, 0, 0, 0]),
        (MIX, mov("v5", "v0"), [0, 1, 1, 1]),
        (MIX, mov("v5", "v1"), [0, 0, 0, 0]),
        (MFMA, mov("v9", "v3"), [11, 7, 8, 8]),
        (MFMA, mov("v3", 0), [11, 7, 8, 8]),
        (MFMA, store("DWORD", "v0", 0), [11, 7, 8, 8]),
        (MFMA_F32, mov("v9", "v3"), [11, 10, 10, 10]),
        (MFMA, mov("v4", 0), [7, 3, 3, 3]),
        (MFMA_F32, mov("v4", 0), [7, 0, 0, 0]),
        (MFMA, mov("v20", 0), [0, 0, 0, 0]),
        (MFMA, mfma("v[8:11]", "v[2:3]", 0), [11, 7, 8, 8]),
        (MFMA, mfma("v[0:3]", "v[20:21]", "v[0:3]"), [0, 0, 0, 0]),
        (MFMA, mfma("v[8:11]", "v[20:21]", "v[2:5]"), [8, 5, 6, 6]),
        (MFMA, mfma("v[0:3]", "v[20:21]", "v[0:3]", "16X16X16BF16_1K"), [0, 5, 6, 6]),
        (mov("v20", 0), MFMA, [2, 2, 2, 2]),
        (SET_EXEC, MFMA, [4, 4, 4, 4]),
        (TO_SCALAR, mov("v5", "s4"), [0, 2, 2, 2]),
        (dot("v0", "v20", "v0"), dot("v0", "v20", "v0"), [0, 0, 0, 0]),
        (dot("v0", "v20", "v0"), dot("v1", "v0", "v1"), [3, 3, 3, 3]),
        (dot("v0", "v20", "v0"), mov("v5", "v0"), [3, 3, 3, 3]),
    ],
    ("gfx906", "gfx942", "gfx1030"): [
        (TO_SCALAR, store("DWORD", "v0", "s4"), [5, 5, 0]),
        (TO_SCALAR, store("DWORD", "v0", "s5"), [0, 0, 0]),
        (TO_SCALAR, "s5 = V_READLANE_B32 v2, s4", [4, 4, 0]),
        (mov("v0", 0), DPP, [2, 2, 0]),
        (mov("v1", 0), DPP, [0, 0, 0]),
        (SET_MODE, SET_MODE, [2, 2, 0]),
    ],
    ("gfx906",): [
        (SET_EXEC, DPP, [5]),
        (
            COMPARE,
            "v0 = V_DIV_FMAS_F32_e64 0, v1, 0, v2, 0, v3, 0, 0, implicit $mode, "
            "implicit $vcc, implicit $exec",
            [4],
        ),
    ],
    ("gfx950",): [(mov("v0", 0), SWAP, [2]), (mov("v1", 0), SWAP, [0])],
    ("gfx908",): [
        (MFMA_AGPR, "v0 = V_ACCVGPR_READ_B32_e64 a3, implicit $exec", [10]),
        (MFMA_AGPR, "v0 = V_ACCVGPR_READ_B32_e64 a4, implicit $exec", [0]),
        (MFMA_AGPR, "a3 = V_ACCVGPR_WRITE_B32_e64 v0, implicit $exec", [7]),
        (MFMA_AGPR, "a4 = V_ACCVGPR_WRITE_B32_e64 v0, implicit $exec", [5]),
        (MFMA_AGPR, mfma("a[0:3]", "v[20:21]", "a[0:3]"), [0]),
        (MFMA_AGPR, mfma("a[8:11]", "v[20:21]", "a[2:5]"), [2]),
        (MFMA_AGPR, mfma("a[8:11]", "a[2:3]", "a[8:11]"), [4]),
        ("a4 = V_ACCVGPR_WRITE_B32_e64 v0, implicit $exec", MFMA_AGPR, [1]),
        (mov("v0", 0), "a4 = V_ACCVGPR_WRITE_B32_e64 v0, implicit $exec", [2]),
        (
            "v0 = V_ACCVGPR_READ_B32_e64 a3, implicit $exec",
            store("DWORD", "v0", 0),
            [2],
        ),
    ],
    ("gfx1250",): [
        (wmma(), dual("v40", "v9"), [4]),
        (wmma(), dual("v40", "v25"), [4]),
        (wmma(), dual("v0", "v41"), [4]),
        (wmma(), dual("v40", "v41"), [0]),
        (wmma(), EXP, [4]),
        (wmma(), wmma("v[32:39]", a="v[0:7]"), [5]),
        (wmma(), wmma("v[32:39]", c="v[0:7]"), [0]),
        # Only vector instructions count.
        (wmma() + "\n    S_NOP 7\n    " + mov("v40", 0), mov("v41", "v0"), [3]),
        (EXP, dual("v40", "v1"), [1]),
        (EXP, dual("v40", "v41"), [0]),
        (mov("v0", 0), SET_MODE, [2]),
    ],
}


def count_wait_states(code):
    lengths = [int(n) + 1 for n in re.findall(r"S_NOP (\d+)", code)]
    return sum(lengths) + code.count("V_NOP")


rows = defaultdict(list)
for chips, table in TABLES.items():
    for first, second, counts in table:
        for chip, count in zip(chips, counts, strict=True):
            rows[chip].append((expand(f"    {first}\n    {second}\n"), count))

for chip, cases in rows.items():
    path = Path(f"{sys.argv[1]}.{chip}.mir")
    path.write_text(
        "".join(
            f"---\nname: f{index}\nbody: |\n  bb.0:\n{code}...\n"
            for index, (code, _) in enumerate(cases)
        )
    )
    output = run("pumice-workaround", "wait-states", chip, path)
    functions = output.split("# Machine code for function")[1:]
    for (code, count), padded in zip(cases, functions, strict=True):
        added = count_wait_states(padded) - count_wait_states(code)
        assert added == count, f"{chip} needs {count}:{padded}"
