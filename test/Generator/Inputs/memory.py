"""Runs a generated kernel on arrays whose axes are in the order of memory.

A test says how a line's flags lay each tensor out, and computes with NumPy. The
module's own strides then find the elements, so wrong strides give wrong results.
"""

import re
import sys
from pathlib import Path

import numpy as np
from wary import passes

folder = Path(sys.argv[1])
random = np.random.default_rng(0)


def integers(*shape, most=2):
    """Small enough for sums of their products to be exact in any type."""
    return random.integers(-most, most + 1, shape).astype("f4")


def swapped(array, is_swapped=True):
    return array.swapaxes(-1, -2) if is_swapped else array


def get_offsets(types):
    for lengths, strides in re.findall(r"shaped<((?:\d+x)+)\w+, ([\dx]+)>", types):
        indices = np.indices([int(n) for n in lengths.split("x")[:-1]])
        yield np.tensordot([int(n) for n in strides.split("x")], indices, 1)


def check(line, arguments, expected, types, atol=0):
    """`types` are the elements of the arguments and then of the results."""
    module = passes("pumice", "gen", *line.split()).decode()
    given, returned = module.split("func.func")[1].split("attributes")[0].split("->")
    elements = re.findall(r"x([a-wyz]\w+),", given + returned)
    assert elements == types.split(), (line, elements)
    words = []
    for n, (array, offsets) in enumerate(
        zip(arguments, get_offsets(given), strict=True)
    ):
        assert sorted(offsets.flat) == list(range(array.size)), (line, n)
        np.save(folder / f"x{n}.npy", array.ravel()[offsets])
        words += ["--input", folder / f"x{n}.npy"]
    for n in range(len(expected)):
        words += ["--output", folder / f"y{n}.npy"]
    passes("pumice", "run", "-", *words, text=module)
    for n, (array, offsets) in enumerate(
        zip(expected, get_offsets(returned), strict=True)
    ):
        assert sorted(offsets.flat) == list(range(array.size)), (line, n)
        assert array.any(), line
        np.testing.assert_allclose(
            np.load(folder / f"y{n}.npy"),
            array.ravel()[offsets],
            rtol=0,
            atol=atol,
            err_msg=line,
        )
