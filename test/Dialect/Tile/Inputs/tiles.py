"""Helpers for tests that write tile IR and run it."""

import json
import pathlib
import subprocess

import numpy as np

WAVE_SIZES = {"gfx942": 64, "gfx950": 64, "gfx1100": 32, "gfx1201": 32}


def tool(*command, text=None):
    command = [str(word) for word in command]
    result = subprocess.run(command, input=text, text=True, capture_output=True)
    assert result.returncode == 0, f"{command}\n{result.stderr[:3000]}"
    return result.stdout


def opt(text, *passes):
    return tool("pumice-opt", "--mlir-print-local-scope", *passes, text=text)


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


def simulate(folder, text, arrays):
    """Runs a kernel with layouts. `arrays` are its inputs and expected outputs.

    Returns the counters and the assembly.
    """
    folder = pathlib.Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    text = opt(
        text, "--tile-stage-through-lds", "--tile-plan-lds", "--tile-insert-barriers"
    )
    path = folder / "launch.json"
    compile = ["pumice", "compile", "-"]
    tool(*compile, "-o", folder / "kernel.hsaco", "--launch-json", path, text=text)
    launch = json.loads(path.read_text())
    for argument, array in zip(launch["args"], arrays, strict=True):
        argument["file"] = argument["name"] + ".npy"
        np.save(folder / argument["file"], array.ravel())
    path.write_text(json.dumps(launch))
    stats = folder / "stats.json"
    assert "matches" in tool("pumice", "sim", path, "--stats-json", stats)
    return json.loads(stats.read_text()), tool(*compile, "--emit", "asm", text=text)
