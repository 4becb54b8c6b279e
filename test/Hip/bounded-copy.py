# RUN: %python %s
"""A copy whose load ends before its store, by both routes on each simulated chip."""

import re

import numpy as np
from pumice_tool import run
from routes import compile_module, row_type, simulate, targets

THREADS, LOADED, STORED = 128, 40, 100
GFX9_WORD = "0x00027000"
DATA = np.arange(1, THREADS + 1, dtype=np.float32)


def masked_copy(chip, wave_size):
    """The bounds are masks, and the compiler makes the descriptors."""
    return f"""
    !row = {row_type(THREADS, wave_size)}
    !all = memref<{THREADS}xf32>
    func.func @copy(%x: !all, %y: !all) attributes {{
        rock.arch = "{chip}", tile.grid = 1, tile.waves = {THREADS // wave_size}}} {{
      %0 = tile.load %x <({THREADS}) -> d0 where d0 in [0, {LOADED - 1}]> : !all -> !row
      tile.store %0, %y <({THREADS}) -> d0 where d0 in [0, {STORED - 1}]> : !row, !all
      return
    }}"""


def with_bounds_in_descriptors(module):
    """No lane is masked, so only the hardware's range check holds the bounds."""
    lowered = run(
        "pumice-opt",
        "--tile-lower-buffer-rsrc",
        text=module,
    )
    sizes = [4 * LOADED, 4 * STORED]
    lowered = re.sub(r"bytes \d+", lambda _: f"bytes {sizes.pop(0)}", lowered)
    unmasked, masks = re.subn(r" where d0 in \[0, \d+\]", "", lowered)
    assert masks == 2 and not sizes, lowered
    return unmasked


def copy(module, route):
    code, launch = compile_module(module, "--route", route)
    return simulate(code, launch, DATA, [THREADS], "float32")


def is_right(output):
    return (
        (output[:LOADED] == DATA[:LOADED]).all()
        and (output[LOADED:STORED] == 0).all()
        and np.isnan(output[STORED:]).all()
    )


chips = targets(simulated=True)
assert {"gfx908", "gfx1030", "gfx1100", "gfx1201"} <= chips.keys()
for chip, wave_size in chips.items():
    masked = masked_copy(chip, wave_size)
    ranged = with_bounds_in_descriptors(masked)
    for route in ("llvm", "hip"):
        assert is_right(copy(masked, route)), (chip, route)
        assert is_right(copy(ranged, route)), (chip, route)
        if chip in ("gfx1100", "gfx1201"):
            # Under gfx9's word, every access is out of range there.
            output = copy(re.sub(r"flags \w+", f"flags {GFX9_WORD}", ranged), route)
            assert not is_right(output) and np.isnan(output).all(), (chip, route)
