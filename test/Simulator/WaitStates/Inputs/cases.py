"""Checks a table of tiny kernels, with one code object for each chip.

Code is a string of instructions between semicolons. A chip's name may end in
"/64" for wave64. Call `check` after the last case.
"""

import re
import tempfile
from collections import defaultdict
from pathlib import Path

import harness
from pumice_tool import DONE, INVALID, attempt

GFX9 = "gfx906 gfx908 gfx90a gfx942 gfx950 gfx9-4-generic"
MI300 = "gfx942 gfx950 gfx9-4-generic"
ENTRY = "s_mov_b64 s[64:65], 0; v_nop; global_prefetch_b8 v0, s[64:65] scope:SCOPE_SE"

# What passes the time, by the unit that a message names.
WAIT_STATES, VALUS, SGPR_WRITES = "wait states", "VALU instructions", "SGPR writes"
FILLERS = {WAIT_STATES: "s_nop 0", VALUS: "v_nop", SGPR_WRITES: "s_mov_b32 s40, 0"}

KERNEL = """
.text
.p2align 8
.globl {name}
.protected {name}
.type {name},@function
{name}:
{body}
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel {name}
  .amdhsa_next_free_vgpr 128
  .amdhsa_next_free_sgpr 96
  {extra}
.end_amdhsa_kernel
"""

# For each chip, the kernels' code and the patterns of their findings.
kernels = defaultdict(list)


def expect(chips, code, *findings, entry=ENTRY):
    """The code has exactly these findings, which are regular expressions."""
    for chip in chips.split():
        start = f"{entry};" if chip == "gfx1250" else ""
        kernels[chip].append((start + code, findings))


def safe(chips, code):
    expect(chips, code)


def mnemonic(instruction):
    # From gfx942 on, the names of the f64 MFMAs are printed with another ending.
    return "'" + instruction.split()[0].removesuffix("f64")


def pair(first, second, detail, rule):
    return f"{mnemonic(second)}.*{mnemonic(first)}.*, with {detail}.*\\[{rule}: "


def needs(rule, chips, code, count, unit=WAIT_STATES):
    """The last instruction is faulty `count` - 1 after the first, and clean one later.

    Those that the code has between the two are part of the count.
    """
    first, *middle, second = code.split(";")

    def spaced(distance):
        fillers = [FILLERS[unit]] * (distance - len(middle))
        return ";".join([first, *middle, *fillers, second])

    detail = f"{count - 1} of {count} {unit}"
    expect(chips, spaced(count - 1), pair(first, second, detail, rule))
    safe(chips, spaced(count))


def until(rule, chips, code, *cures, setup=""):
    """Time does not help the last instruction, but each of `cures` before it does."""
    first, *middle, second = code.split(";")
    start = ";".join([setup, first, *middle])
    finding = pair(first, second, "nothing between", rule)
    expect(chips, f"{start}; s_nop 15; s_nop 15; {second}", finding)
    for cure in cures:
        safe(chips, f"{start}; {cure}; {second}")


def build(chip):
    arch, _, wave64 = chip.partition("/")
    extra = ""
    if arch in ["gfx90a", *MI300.split()]:
        extra = ".amdhsa_accum_offset 128"
    elif not arch.startswith("gfx9") and arch != "gfx1250":
        extra = f".amdhsa_wavefront_size32 {int(not wave64)}"
    text = "".join(
        KERNEL.format(name=f"k{index}", body=code.replace(";", "\n"), extra=extra)
        for index, (code, _) in enumerate(kernels[chip])
    )
    return harness.link(text, arch, "+wavefrontsize64" if wave64 else "")


def check(*tables, options=("--allow-slack",)):
    """Runs the cases, which must also break each rule of these source files."""
    wrong, output = [], ""
    for chip, cases in kernels.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "cases.hsaco")
            path.write_bytes(build(chip))
            done = attempt("pumice", "wait-states", path, *options)
        text = done.printed
        assert f" in {len(cases)} kernel" in text, text
        done.check(INVALID if any(findings for _, findings in cases) else DONE)
        output += text
        for index, (code, findings) in enumerate(cases):
            lines = [line for line in text.splitlines() if f" at k{index}+" in line]
            if len(lines) != len(findings) or not all(map(re.search, findings, lines)):
                wrong.append(f"{chip}: {code}\n  wanted {findings}\n  got {lines}")
    assert not wrong, "\n".join(["", *wrong])
    for table in tables:
        for rule in re.findall(r'Rule\("(.*?)"', Path(table).read_text()):
            assert f"[{rule}: " in output, f"no case breaks the rule {rule}"
