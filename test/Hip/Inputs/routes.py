"""Compiles MLIR text by either route, and runs the result on the simulator."""

import json
import re
import tempfile
from pathlib import Path

import numpy as np
from pumice_tool import DONE, attempt, run


def targets(simulated=False):
    """The wave size of each of AMD's chips."""
    rows = run("pumice", "targets").splitlines()[1:]
    return {
        row.split()[0]: int(row.split()[-5])
        for row in rows
        if row.startswith("gfx") and (row.endswith("yes") or not simulated)
    }


def emit(module, form, *flags):
    return run("pumice", "compile", "-", "--emit", form, *flags, text=module)


def compile_module(module, *flags):
    """The code object and the launch file."""
    with tempfile.TemporaryDirectory() as folder:
        code, launch = Path(folder, "hsaco"), Path(folder, "json")
        files = ["-o", code, "--launch-json", launch]
        run("pumice", "compile", "-", *files, *flags, text=module)
        return code.read_bytes(), json.loads(launch.read_text())


def build_hip(source, *flags, arch=None, status=DONE):
    """Builds `source` with the command in its heading: the output, or the errors."""
    command = re.search(r"//   (clang-22.*?)FILE -o", source, re.DOTALL)[1]
    command = command.replace("//", "")
    if arch:
        command = re.sub(r"(?<=--offload-arch=)\S+", arch, command)
    with tempfile.TemporaryDirectory() as folder:
        file, output = Path(folder, "kernel.hip"), Path(folder, "output")
        file.write_text(source)
        words = [*command.split(), "-Wall", "-Werror", *flags, file, "-o", output]
        errors = attempt(*words).check(status).errors
        return errors if status else output.read_bytes()


def simulate(code, launch, data, shape, dtype):
    """Runs a kernel of one input and one output, which starts as poison."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "hsaco").write_bytes(code)
        np.save(folder / "data.npy", data)
        first = {"name": "x", "role": "input", "offset": 0, "file": "data.npy"}
        second = {"name": "y", "role": "output", "offset": 8, "shape": shape}
        args = [first | {"size": 8}, second | {"size": 8, "dtype": dtype}]
        (folder / "json").write_text(json.dumps(launch | {"args": args}))
        run("pumice", "sim", folder / "json", "--save-outputs", folder)
        return np.load(folder / "y.npy")


def row_type(threads, wave_size):
    """A tile of one f32 for each thread."""
    bases = [[1 << bit] for bit in range(threads.bit_length() - 1)]
    lanes = wave_size.bit_length() - 1
    layout = f"register = [], lane = {bases[:lanes]}, wave = {bases[lanes:]}"
    return f"tensor<{threads}xf32, #tile.layout<({threads}), {layout}>>"
