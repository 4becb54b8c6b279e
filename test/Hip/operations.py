# RUN: %python %s
"""Each op of thread code gives the same bits by both routes, on awkward values."""

import itertools

import numpy as np
from routes import compile_module, simulate

THREADS = 256
INTEGERS = {"i1": 1, "i4": 4, "i8": 8, "i16": 16, "i32": 32, "i64": 64}
FLOATS = {"f16": 16, "f32": 32}
BITS = INTEGERS | FLOATS | {"bf16": 16}


def operands():
    """Pairs of words whose low bits are extremes of each integer and float type."""
    words = [0, 1, 2, 7, 0x88, 0x7F, 0x8000, 0xBC00, 0x7C00, 0x7E00_7E00, 0xFFFF_FFFF]
    words += [0x8000_0000, 0x7F80_0000, 0x7FC0_3555, 0x4049_0FDB, 2**63 + 0xC2F6_E979]
    return np.array(list(itertools.product(words, words)), np.uint64).view(np.int64)


def cases():
    """The lines that compute %r from %x and %y, with the types of all three."""
    for t, bits in INTEGERS.items():
        for op in ["add", "sub", "mul", "and", "or", "xor"]:
            yield t, t, f"%r = llvm.{op} %x, %y : {t}"
        for test in "eq ne slt sle sgt sge ult ule ugt uge".split():
            yield t, "i1", f'%r = llvm.icmp "{test}" %x, %y : {t}'
        # From 1 to 3, since division by 0 and wide shifts are undefined.
        small = f"""%c = llvm.mlir.constant(2 : {t}) : {t}
            %one = llvm.mlir.constant(1 : {t}) : {t}
            %low = llvm.and %y, %c : {t}
            %z = llvm.or %low, %one : {t}"""
        for op in "udiv urem sdiv srem shl lshr ashr".split() if bits > 1 else []:
            yield t, t, f"{small}\n%r = llvm.{op} %x, %z : {t}"
        for other, width in INTEGERS.items():
            for op in ["trunc"] if width < bits else ["zext", "sext"] * (width > bits):
                yield t, other, f"%r = llvm.{op} %x : {t} to {other}"
        for op in ["sitofp", "uitofp"] * (bits <= 32):
            yield t, "f32", f"%r = llvm.{op} %x : {t} to f32"
    for t in FLOATS:
        for op in ["fadd", "fsub", "fmul"] + ["fdiv"] * (t == "f32"):
            yield t, t, f"%r = llvm.{op} %x, %y : {t}"
        yield t, t, f"%n = llvm.fneg %x : {t}\n%r = llvm.fsub %y, %n : {t}"
        # Fused, this would give the error of the product and not zero.
        yield t, t, f"%p = llvm.fmul %x, %y : {t}\n%r = llvm.fsub %p, %p : {t}"
        for test in "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split():
            yield t, "i1", f'%r = llvm.fcmp "{test}" %x, %y : {t}'
        for value in ["-0.0", "0.1", "-6.0e-8", "65504.0"]:
            constant = f"%c = llvm.mlir.constant({value} : {t}) : {t}"
            yield t, t, f"{constant}\n%r = llvm.fsub %c, %x : {t}"
    for t in ["f16", "bf16"]:
        yield "f32", t, f"%r = llvm.fptrunc %x : f32 to {t}"
        yield t, "f32", f"%r = llvm.fpext %x : {t} to f32"
    for name in ["amdgcn.mul.u24", "amdgcn.mul.i24", "smin"]:
        call = f'llvm.call_intrinsic "llvm.{name}"(%x, %y) : (i32, i32) -> i32'
        yield "i32", "i32", f"%r = {call}"
    yield (
        "i1",
        "i64",
        """%level = llvm.mlir.constant(1 : i16) : i16
        llvm.call_intrinsic "llvm.amdgcn.s.setprio"(%level) : (i16) -> ()
        %r = llvm.call_intrinsic "llvm.amdgcn.ballot"(%x) : (i1) -> i64""",
    )
    yield (
        "i32",
        "i32",
        """%last = llvm.mlir.constant(1023 : i32) : i32
        %fact = llvm.icmp "ule" %thread, %last : i32
        llvm.intr.assume %fact : i1
        llvm.call_intrinsic "llvm.assume"(%fact) : (i1) -> ()
        %r = llvm.add %x, %thread : i32""",
    )
    # The carried values trade places, so each must be read before any is written.
    yield (
        "i32",
        "i32",
        """%from = llvm.mlir.constant(-2 : i32) : i32
        %step = llvm.mlir.constant(1 : i32) : i32
        %all:3 = scf.for %i = %from to %step step %step
            iter_args(%a = %x, %b = %y, %s = %x) -> (i32, i32, i32) : i32 {
          %sum = llvm.add %s, %a : i32
          scf.yield %b, %a, %sum : i32, i32, i32
        }
        %mixed = llvm.sub %all#0, %all#1 : i32
        %r = llvm.xor %mixed, %all#2 : i32""",
    )


def narrow(name, word, t):
    if t == "i64":
        return f"{name} = llvm.bitcast {word} : i64 to i64"
    raw = f"i{BITS[t]}"
    return f"""{name}bits = llvm.trunc {word} : i64 to {raw}
        {name} = llvm.bitcast {name}bits : {raw} to {t}"""


def widen(t):
    """Makes %wide of %r, with one code for all NaNs."""
    raw = f"i{BITS[t]}"
    lines = f"%raw = llvm.bitcast %r : {t} to {raw}\n"
    if t in INTEGERS:
        return (
            lines
            + f"%wide = llvm.{'bitcast' if t == 'i64' else 'zext'} %raw : {t} to i64"
        )
    return f"""{lines}%number = llvm.zext %raw : {raw} to i64
        %nan = llvm.fcmp "uno" %r, %r : {t}
        %code = llvm.mlir.constant(-1 : i64) : i64
        %wide = llvm.select %nan, %code, %number : i1, i64"""


def kernel(all_cases):
    # Each case has a block of its own, for the sake of its names.
    blocks = "".join(
        f"""scf.if %true {{
          {narrow("%x", "%first", source)}
          {narrow("%y", "%second", source)}
          {body}
          {widen(result)}
          %to = llvm.getelementptr %row[{8 * THREADS * index}] : (!p) -> !p, i8
          llvm.store %wide, %to : i64, !p
        }}
        """
        for index, (source, result, body) in enumerate(all_cases)
    )
    return f"""!p = !llvm.ptr<1>
      llvm.func amdgpu_kernelcc @operations(%in: !p, %out: !p) attributes {{
          rock.arch = "gfx942", tile.grid = 1, tile.waves = {THREADS // 64}}} {{
        %true = llvm.mlir.constant(true) : i1
        %eight = llvm.mlir.constant(8 : i32) : i32
        %thread = llvm.call_intrinsic "llvm.amdgcn.workitem.id.x"() : () -> i32
        %once = llvm.mul %thread, %eight : i32
        %twice = llvm.add %once, %once : i32
        %row = llvm.getelementptr %out[%once] : (!p, i32) -> !p, i8
        %pair = llvm.getelementptr %in[%twice] : (!p, i32) -> !p, i8
        %next = llvm.getelementptr %pair[8] : (!p) -> !p, i8
        %first = llvm.load %pair : !p -> i64
        %second = llvm.load %next : !p -> i64
        {blocks}
        llvm.return
      }}"""


all_cases = list(cases())
shape = [len(all_cases), THREADS]
by_llvm, by_hip = (
    simulate(
        *compile_module(kernel(all_cases), "--route", route), operands(), shape, "int64"
    )
    for route in ("llvm", "hip")
)
for case, wanted, got in zip(all_cases, by_llvm, by_hip, strict=True):
    assert len(set(wanted)) > 1, f"this case tests nothing: {case}"
    assert (wanted == got).all(), f"{case} differs on {operands()[wanted != got][0]}"
