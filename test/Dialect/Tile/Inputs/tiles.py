"""Helpers for tests that write tile IR and run it."""

import json
import pathlib

import numpy as np
from pumice_tool import run

WAVE_SIZES = {"gfx942": 64, "gfx950": 64, "gfx1100": 32, "gfx1201": 32}
F16_INSTRUCTIONS = {
    "gfx942": "mfma.f32.16x16x16f16",
    "gfx950": "mfma.f32.16x16x32.f16",
    "gfx1100": "wmma.f32.16x16x16.f16",
    "gfx1201": "wmma.f32.16x16x16.f16",
    "gfx1250": "wmma.f32.16x16x32.f16",
    "sm_90": "mma.m16n8k16.row.col.f32.f32",
}
# docs/numerics.md: sums that are exact elsewhere are off by up to 48 * 2^-24 of
# the products' magnitudes. These tests add at most 320 products of up to 9.
GFX11_WMMA_ERROR = 48 * 2**-24 * 320 * 9


def opt(text, *passes):
    return run("pumice-opt", "--mlir-print-local-scope", *passes, text=text)


def bits(shape):
    """The bases of a shape, from the last dimension's lowest bit."""
    return [
        [1 << bit if dim == other else 0 for other in range(len(shape))]
        for dim in reversed(range(len(shape)))
        for bit in range((shape[dim] & -shape[dim]).bit_length() - 1)
    ]


def layout(shape, threads, wave_size):
    """The layout with these lane and wave bases, and the rest in registers."""
    registers = [basis for basis in bits(shape) if basis not in threads]
    lanes = wave_size.bit_length() - 1
    return (
        f"#tile.layout<({', '.join(map(str, shape))}), register = {registers}, "
        f"lane = {threads[:lanes]}, wave = {threads[lanes:]}>"
    )


def lay_out(text):
    """Takes a kernel with no layouts through the passes that follow tiling."""
    return opt(
        text,
        "--rock-narrow-redundant-loads",
        "--tile-hoist-invariants",
        "--tile-assign-layouts",
        "--tile-remove-layout-conversions",
        "--tile-lower-reductions",
        "--tile-stage-through-lds",
        "--tile-pipeline",
    )


def simulate(folder, text, arrays, *flags):
    """Runs a kernel with layouts. `arrays` are its inputs and expected outputs.

    A buffer is as large as its array, whatever the kernel declares. `flags` are
    for `pumice compile`. Returns the counters and the assembly.
    """
    folder = pathlib.Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    text = opt(
        text, "--tile-stage-through-lds", "--tile-plan-lds", "--tile-insert-barriers"
    )
    path = folder / "launch.json"
    compile = ["pumice", "compile", "-"]
    output = ["-o", folder / "kernel.hsaco", "--launch-json", path]
    run(*compile, *output, *flags, text=text)
    launch = json.loads(path.read_text())
    for argument, array in zip(launch["args"], arrays, strict=True):
        argument["file"] = argument["name"] + ".npy"
        argument["shape"] = [array.size]
        argument.pop("bytes")
        if '"gfx1100"' in text and "wmma" in text:
            argument["atol"] = GFX11_WMMA_ERROR
        np.save(folder / argument["file"], array.ravel())
    path.write_text(json.dumps(launch))
    stats = folder / "stats.json"
    assert "matches" in run("pumice", "sim", path, "--stats-json", stats)
    return json.loads(stats.read_text()), run(*compile, "--emit", "asm", text=text)
