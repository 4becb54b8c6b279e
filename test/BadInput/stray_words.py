# Words on which LLVM's own disassembler or printer would crash are no instructions.
#
# RUN: rm -rf %t && mkdir %t && %python %s %t

import struct
import sys
from pathlib import Path

import harness
from pumice_tool import INVALID
from wary import refuses

END = {"gfx942": 0xBF810000, "gfx1100": 0xBFB00000}


def check(code, arch, word):
    launch = harness.write_launch(Path(sys.argv[1]), code, arch, [])
    for cause in (f"'.long {word:#x}'", "the word is no instruction"):
        refuses(INVALID, cause, "pumice", "sim", launch)


for arch, first, second in [
    # A literal, where these encodings have none.
    ("gfx942", 0xE140FC17, 0xFFE43863),
    ("gfx942", 0xD1DD25A2, 0xA3FF844B),
    # An f8f6f4 MFMA with format 5, and with a constant as a factor.
    ("gfx950", 0xD3AD8118, 0xBCC345F5),
    ("gfx950", 0xD3AD02A2, 0x41300273),
    # v_mul_f16_sdwa, with the reserved value in each of its four fields.
    *(("gfx942", 0x440000F9, bits) for bits in (7 << 8, 3 << 11, 7 << 16, 7 << 24)),
]:
    check(harness.assemble(f".long {first}, {second}", arch), arch, first)

# The code ends where the literal of a v_mov_b32 should follow.
MOVE = 0x7E0002FF
for arch, end in END.items():
    code = harness.assemble("", arch)
    assert code.count(struct.pack("<I", end)) == 1
    check(code.replace(struct.pack("<I", end), struct.pack("<I", MOVE)), arch, MOVE)
