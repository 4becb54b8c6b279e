# Files as editors, shells and NumPy write them give the same result as clean ones.
#
# RUN: rm -rf %t && mkdir %t && %python %s %t

import sys
from pathlib import Path

import numpy as np
from pumice_tool import INVALID, UNSUPPORTED
from wary import passes, refuses

FUNCTION = """\
func.func @layer(%a: !migraphx.shaped<2x3x4xf16, 12x4x1>,
    %b: !migraphx.shaped<2x4x2xf16, 8x1x4>) -> !migraphx.shaped<2x3x2xf16, 6x2x1>
    attributes {rock.arch = "gfx942", rock.kernel = "mixr"} {
  %0 = migraphx.dot %a, %b : <2x3x4xf16, 12x4x1>, <2x4x2xf16, 8x1x4>
    -> <2x3x2xf16, 6x2x1>
  %1 = migraphx.relu %0 : <2x3x2xf16, 6x2x1> -> <2x3x2xf16, 6x2x1>
  return %1 : !migraphx.shaped<2x3x2xf16, 6x2x1>
}
"""
CLEAN = f"module {{\n{FUNCTION}}}\n"
folder = Path(sys.argv[1])
module, code, launch = (folder / name for name in ("m.mlir", "m.hsaco", "m.json"))
COMPILE = ("pumice", "compile", module, "-o", "-")


def save(text):
    module.write_bytes(text.encode() if isinstance(text, str) else text)


def reprint(*flags):
    return passes("pumice-opt", *flags, text=CLEAN)


def windows_forms(text):
    crlf = text.replace("\n", "\r\n")
    marked = "\ufeff" + crlf
    return [crlf.encode(), *map(marked.encode, ("utf-8", "utf-16-le", "utf-16-be"))]


save(CLEAN)
expected = passes(*COMPILE)
bytecode = reprint("--emit-bytecode")
variants = [
    *windows_forms(CLEAN),
    CLEAN.replace("\n", ' // "é ' + "(" * 600 + "\n"),
    "\n\n" + CLEAN.replace(" ", "\t").rstrip(),
    CLEAN.replace("\n}\n}", '\n} loc(fused["a", "model.py":3:1])\n} loc(unknown)'),
    reprint("--mlir-print-debuginfo"),
    reprint("--mlir-print-op-generic"),
    bytecode,
    FUNCTION,
    CLEAN.replace("module", "module @named"),
]
for variant in variants:
    assert variant != CLEAN
    save(variant)
    assert passes(*COMPILE) == expected, variant
assert passes("pumice", "compile", "-", "-o", "-", text=bytecode) == expected

# MIGraphX dumps a module before it knows the target.
save(CLEAN.replace('"gfx942"', '"", rock.num_cu = 0, rock.num_chiplets = 0'))
for command in (COMPILE, *(("pumice", c, module) for c in ("run", "tune", "explain"))):
    refuses(INVALID, "pass --arch", *command)
assert passes(*COMPILE, "--arch", "gfx942") == expected

save(bytecode[: len(bytecode) // 2])
refuses(INVALID, "error: ", *COMPILE)
save(CLEAN.encode("utf-16")[:-1])
refuses(INVALID, "starts as UTF-16, but is not", *COMPILE)
refuses(INVALID, "Is a directory", "pumice", "compile", folder, "-o", "-")

# Launch files.
save(CLEAN)
passes("pumice", "compile", module, "-o", code, "--launch-json", launch)
stats = passes("pumice", "sim", launch, "--stats-json=-")
for variant in windows_forms(launch.read_text()):
    launch.write_bytes(variant)
    assert passes("pumice", "sim", launch, "--stats-json=-") == stats, variant

# Arrays.
a = np.arange(24, dtype="f2").reshape(2, 3, 4) - 9
b = np.arange(16, dtype="f2").reshape(2, 4, 2) % 5
np.save(folder / "b.npy", b)
RUN = ("pumice", "run", module, "--output", folder / "y.npy")
RUN += ("--input", folder / "a.npy", "--input", folder / "b.npy")
for array, version in [
    (a, 1),
    (a, 2),
    (a, 3),
    (np.asfortranarray(a), 1),
    (a.astype(">f2"), 1),
    (a.astype("f4"), 1),
    (np.asfortranarray(a, ">f8"), 3),
    (a.astype("i8"), 1),
]:
    with open(folder / "a.npy", "wb") as file:
        np.lib.format.write_array(file, array, (version, 0))
    passes(*RUN)
    assert np.array_equal(np.load(folder / "y.npy"), np.maximum(a @ b, 0)), array.dtype

for status, cause, array in [
    (INVALID, "which f16 cannot hold", a.astype("f8") * 1e9),
    (UNSUPPORTED, "convert the array", a.astype(np.longdouble)),
    (UNSUPPORTED, "convert the array", a.astype([("x", "f2")])),
    (UNSUPPORTED, "convert the array", a.astype(object)),
]:
    np.save(folder / "a.npy", array)
    refuses(status, cause, *RUN)
with open(folder / "a.npy", "wb") as file:
    np.savez(file, a)
refuses(INVALID, "not a .npy file; write it with numpy.save", *RUN)
