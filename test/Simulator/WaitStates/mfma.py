# Each row of the ISA guides' tables for MFMAs, for each number of passes.
#
# RUN: %python %s %root/lib/Verify/Simulator/WaitStates/MfmaRules.cpp

import sys
from dataclasses import dataclass

from cases import MI300, check, expect, needs, safe


@dataclass
class Mfma:
    name: str
    result_size: int
    factor_size: int
    file: str = "v"
    modifiers: str = ""

    def __call__(self, d=0, a="v60", c=None):
        """The result is at register `d`, and C is there too unless it is given."""
        factors = span(a[0], int(a[1:]), self.factor_size)
        factors += ", " + span("v", 52, self.factor_size)
        result, addend = (
            span(self.file, first, self.result_size)
            for first in (d, d if c is None else c)
        )
        return f"v_mfma_{self.name} {result}, {factors}, {addend} {self.modifiers}"


def span(file, first, count):
    return f"{file}[{first}:{first + count - 1}]"


def rows(rule, chips, forms, second, counts):
    for form, count in zip(forms, counts, strict=True):
        code = f"{form()}; {second(form) if callable(second) else second}"
        if count:
            needs(rule, chips, code, count)
        else:
            safe(chips, code)


def overlapping(form):
    return form(d=64, c=2)


def as_factor(form):
    return form(d=64, a=f"{form.file}0")


def read_last(form):
    return f"v_mov_b32 v100, v{form.result_size - 1}"


def write_last(form):
    return f"v_mov_b32 v{form.result_size - 1}, 0"


def old_forms(file):
    """Of 2, 8 and 16 passes."""
    shapes = (("4x4x4", 4), ("16x16x16", 4), ("32x32x8", 16))
    return [Mfma(f"f32_{shape}f16", size, 2, file) for shape, size in shapes]


CMPX = "v_cmpx_eq_u32 vcc, v0, v1"
READ, WRITE = "v_mov_b32 v100, v1", "v_mov_b32 v1, 0"
STORES = ("global_store_dword v100, v1, s[0:1]", "ds_write_b32 v100, v1")

# gfx908, where results are in AGPRs.
forms = old_forms("a")
mfma = forms[1]
GET, PUT = "v_accvgpr_read_b32 v1, a1", "v_accvgpr_write_b32 a1, v2"
needs("valu-mfma", "gfx908", f"v_mov_b32 v60, 0; {mfma()}", 2)
needs("valu-mfma", "gfx908", f"v_mov_b32 v2, 0; {PUT}", 2)
needs("exec-mfma", "gfx908", f"{CMPX}; {mfma()}", 4)
rows("xdl-addend", "gfx908", forms, overlapping, (2, 2, 2))
rows("xdl-addend", "gfx908", forms, lambda form: form(), (0, 0, 0))
rows("xdl-factor", "gfx908", forms, as_factor, (4, 4, 4))
rows("xdl-accvgpr-read", "gfx908", forms, GET, (4, 10, 18))
rows("xdl-accvgpr-write", "gfx908", forms, PUT, (1, 7, 15))
safe("gfx908", f"{forms[0](d=64, c=0)}; {PUT}")
for form, count in zip(forms[1:], (5, 13), strict=True):
    needs("addend-overwrite", "gfx908", f"{form(d=64, c=0)}; {PUT}", count)
needs("accvgpr-addend", "gfx908", f"{PUT}; {mfma()}", 1)
needs("accvgpr-source", "gfx908", f"{PUT}; {as_factor(mfma)}", 3)
needs("accvgpr-source", "gfx908", f"{PUT}; {GET}", 3)
needs("accvgpr-memory", "gfx908", f"{GET}; {STORES[0]}", 2)
needs("valu-accvgpr-memory", "gfx908", f"{WRITE}; {PUT}; {STORES[0]}", 2)
safe("gfx908", f"{WRITE}; {STORES[0]}")

# XDL from gfx90a on. Generic code must keep gfx950's counts, which are longer.
XDL = [
    Mfma("f32_4x4x4_16b_f16", 4, 2),
    Mfma("f32_16x16x16_f16", 4, 2),
    Mfma("f32_32x32x8_f16", 16, 2),
    Mfma("f32_32x32x4_2b_f16", 32, 2),
]
DGEMM4, DGEMM16 = Mfma("f64_4x4x4f64", 2, 2), Mfma("f64_16x16x4f64", 8, 2)
GFX950 = "gfx950 gfx9-4-generic"
for chips, forms, chain, addend, gemm_addend, result, overwrite in (
    ("gfx90a", old_forms("v"), 0, (2, 8, 16), (3, 9, 17), (5, 11, 19), (1, 7, 15)),
    ("gfx942", XDL, 2, (3, 5, 9, 17), (3, 5, 9, 17), (5, 7, 11, 19), (1, 3, 7, 15)),
    (GFX950, XDL, 2, (4, 6, 10, 18), (3, 6, 10, 18), (5, 8, 12, 20), (1, 3, 7, 15)),
):
    mfma = forms[1]
    needs("valu-mfma", chips, f"v_mov_b32 v60, 0; {mfma()}", 2)
    needs("valu-mfma", chips, f"{WRITE}; {mfma()}", 2)
    needs("exec-mfma", chips, f"{CMPX}; {mfma()}", 4)
    chains = [chain] + [0] * (len(forms) - 1)
    rows("two-pass-chain", chips, forms, lambda form: form(), chains)
    rows("xdl-addend", chips, forms, overlapping, addend)
    rows("xdl-gemm-addend", chips, forms, overlapping(DGEMM4), gemm_addend)
    rows("xdl-factor", chips, forms, as_factor, result)
    for use in (read_last, write_last):
        rows("xdl-valu", chips, forms, use, result)
    for store in STORES:
        rows("xdl-memory", chips, forms, store, result)
    for form, count in zip(forms, overwrite, strict=True):
        needs("addend-overwrite", chips, f"{form(d=64, c=0)}; {WRITE}", count)
    # A factor may be overwritten at once.
    safe(chips, f"{mfma()}; v_mov_b32 v60, 0")
    # The third takes all of its C from the second, which replaced v2 and v3.
    safe(chips, f"{mfma(d=2)}; {mfma(d=0, c=2)}; {mfma(d=0)}")
needs(
    "xdl-valu",
    "gfx90a",
    f"{old_forms('v')[1](d=0)}; {old_forms('v')[1](d=2, c=0)}; {READ}",
    11,
)
safe("gfx942", f"{Mfma('f32_16x16x16_f16', 4, 2, 'a')()}; {READ}")

# The passes of the other forms.
FP4 = "cbsz:4 blgp:4"
for chip, form, count in (
    ("gfx90a", Mfma("f32_16x16x4f32", 4, 1), 11),
    ("gfx942", Mfma("f32_16x16x8_xf32", 4, 2), 7),
    ("gfx942", Mfma("f32_16x16x4_4b_f16", 16, 2), 11),
    ("gfx942", Mfma("i32_32x32x16_i8", 16, 2), 11),
    ("gfx950", Mfma("f32_16x16x32_bf16", 4, 4), 8),
    ("gfx950", Mfma("f32_16x16x128_f8f6f4", 4, 4, modifiers=FP4), 8),
    ("gfx950", Mfma("f32_16x16x128_f8f6f4", 4, 8), 12),
    ("gfx950", Mfma("f32_32x32x64_f8f6f4", 16, 4, modifiers=FP4), 12),
    ("gfx950", Mfma("f32_32x32x64_f8f6f4", 16, 8), 20),
    ("gfx950", Mfma("scale_f32_32x32x64_f8f6f4", 16, 8, modifiers=", v40, v41"), 20),
):
    needs("xdl-valu", chip, f"{form()}; {read_last(form)}", count)
SPARSE = "v_smfmac_f32_16x16x32_f16 v[0:3], v[8:9], v[12:15], v16"
needs("xdl-valu", "gfx942", f"{SPARSE}; v_mov_b32 v100, v3", 7)
needs("xdl-factor", "gfx942", f"{XDL[1](d=16)}; {SPARSE}", 7)


def ready_after(chips, code, use, nops):
    """`use` needs exactly this many s_nop 0 after `code`."""
    start = code + "; s_nop 0" * (nops - 1)
    expect(chips, f"{start}; {use}", r"\[xdl-valu: ")
    safe(chips, f"{start}; s_nop 0; {use}")


PACKED = "v_pk_mul_f32 v[70:71], v[72:73], v[74:75]"
for chips, first in (("gfx942", 4), (GFX950, 5)):
    small, large = XDL[1:3]
    # The registers of a result come in order.
    for reg in range(4):
        ready_after(chips, small(), f"v_mov_b32 v100, v{reg}", first + reg)
    for reg in (0, 1, 2, 13, 14):
        ready_after(chips, large(c=32), f"v_mov_b32 v{reg}, 0", first + reg // 2)
    ready_after(chips, small(), "v_add_f32 v100, v2, v0", first + 2)
    ready_after(chips, small(), "v_pk_mul_f32 v[70:71], v[0:1], v[72:73]", first + 1)
    # Another MFMA and packed f32 wait for the matrix unit. Packed f16 does not.
    for between, nops in (
        (small(d=64), first - 1),
        (PACKED, first - 3),
        ("v_pk_mul_f16 v70, v72, v74", first + 2),
    ):
        ready_after(chips, f"{small()}; {between}", read_last(small), nops)
    ready_after(chips, f"{small()}; s_nop 4; {PACKED}", read_last(small), first - 3)
# That order is not assumed for forms with several blocks, nor on gfx90a.
needs("xdl-valu", "gfx942", f"{XDL[0]()}; {READ}", 5)
needs("xdl-valu", "gfx942", f"{XDL[3]()}; {READ}", 19)
needs("xdl-valu", "gfx90a", f"{old_forms('v')[2]()}; {READ}", 19)

SGEMM = [
    Mfma("f32_4x4x1_16b_f32", 4, 1),
    Mfma("f32_16x16x4_f32", 4, 1),
    Mfma("f32_32x32x2_f32", 16, 1),
]
rows("two-pass-chain", MI300, SGEMM, lambda form: form(), (2, 0, 0))
rows("sgemm-addend", MI300, SGEMM, overlapping, (2, 8, 16))
rows("sgemm-addend", "gfx942 gfx9-4-generic", SGEMM, overlapping(XDL[1]), (2, 8, 16))
rows("sgemm-addend", "gfx950", SGEMM, overlapping(XDL[1]), (0, 0, 0))
rows("sgemm-factor", MI300, SGEMM, as_factor, (4, 10, 18))
rows("sgemm-valu", MI300, SGEMM, READ, (4, 10, 18))
rows("sgemm-memory", MI300, SGEMM, STORES[0], (4, 10, 18))

ALL = f"gfx90a {MI300}"
rows("dgemm4-addend", ALL, [DGEMM4], DGEMM4(), [4])
rows("dgemm4-factor", ALL, [DGEMM4], as_factor, [6])
rows("dgemm4-valu", ALL, [DGEMM4], READ, [6])
rows("dgemm4-memory", ALL, [DGEMM4], STORES[0], [9])
for chips, addend, result in (("gfx90a gfx942", 9, 11), (GFX950, 17, 19)):
    safe(chips, f"{DGEMM16()}; {DGEMM16()}")
    rows("dgemm16-addend", chips, [DGEMM16], overlapping, [addend])
    rows("dgemm16-factor", chips, [DGEMM16], as_factor, [result])
    rows("dgemm16-valu", chips, [DGEMM16], READ, [result])
    rows("dgemm16-memory", chips, [DGEMM16], STORES[0], [18])
FMA = "v_fma_f64 v[20:21], v[22:23], v[24:25], v[26:27]"
needs("dgemm-fma", ALL, f"{DGEMM4()}; {FMA}", 2)
ACROSS = f"{WRITE}; {DGEMM4(d=8)}; {STORES[0]}"
needs("valu-dgemm-memory", "gfx90a", ACROSS, 2)
safe(MI300, ACROSS)

DOT = "v_dot4_i32_i8 v1, v2, v3, v1"
needs("dot-factor", ALL, f"{DOT}; v_dot4_i32_i8 v4, v1, v3, v4", 3)
for use in (READ, WRITE, STORES[0], "v_dot4_u32_u8 v1, v2, v3, v1"):
    needs("dot-result", ALL, f"{DOT}; {use}", 3)
safe(ALL, f"{DOT}; {DOT}")
safe("gfx906 gfx908", f"{DOT}; {READ}")

check(*sys.argv[1:])
