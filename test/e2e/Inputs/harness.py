# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Drives the `pumice` command for the end-to-end tests.

A test file marks each behaviour with `@case` and ends with `main()`. Its
arguments are a scratch folder and, to run only some cases, their names. After
a failure the folder holds the module, and the message gives the command.
"""

import json
import os
import sys
import traceback
from pathlib import Path

from graph import Value, print_module
from pumice_tool import DONE, UNSUPPORTED, ToolError, attempt

CORPUS = Path(__file__).resolve().parents[2] / "corpus"
MAIN_TARGETS = ["gfx942", "gfx950", "gfx1100", "gfx1201"]
# One target of each wave size.
TWO_TARGETS = ["gfx942", "gfx1100"]
SPLIT_K = ", rock.enable_splitk_for_tuning"

_cases = []


def case(function):
    _cases.append(function)
    return function


def main():
    scratch, *names = sys.argv[1:]
    chosen = [f for f in _cases if not names or f.__name__ in names]
    assert chosen, "no case has that name"
    failures = 0
    for function in chosen:
        folder = Path(scratch).resolve() / function.__name__
        folder.mkdir(parents=True, exist_ok=True)
        os.chdir(folder)
        try:
            function()
            print("passed:", function.__name__)
        except (AssertionError, ToolError):
            failures += 1
            print("FAILED:", function.__name__, "in", folder)
            traceback.print_exc(file=sys.stdout)
    sys.exit(failures != 0)


def pumice(*arguments, status=DONE):
    """Runs the command, which must exit with `status`, and gives all it printed."""
    return attempt("pumice", *arguments).check(status).printed


def module(results, attributes=""):
    """Writes the function that computes `results`; a path is passed through."""
    if isinstance(results, Path):
        return results
    results = [results] if isinstance(results, Value) else results
    path = Path("module.mlir").resolve()
    attributes = 'rock.arch = "gfx942", rock.kernel = "mixr"' + attributes
    path.write_text(print_module(results, attributes, backwards=False))
    return path


def _select(target, config):
    return [f"--arch={target}", *([f"--perf-config={config}"] if config else [])]


def gemm(m, n, k, waves=4, **others):
    keys = {"mPerBlock": m, "nPerBlock": n, "kPerBlock": k, "numWaves": waves}
    return "gemm:" + ",".join(f"{key}={v}" for key, v in (keys | others).items())


def attn(m, n, k, waves=2, **others):
    keys = {"mPerBlockG0": m, "nPerBlockG0": n, "kPerBlock": k, "numWaves": waves}
    return "attn:" + ",".join(f"{key}={v}" for key, v in (keys | others).items())


def verify(results, targets=TWO_TARGETS, configs=(None,), flags=(), exact=False):
    """Checks every element on each target with each config; gives the last stats.

    A config that does not fit is shrunk, which fails the test if `exact` is set.
    """
    path = module(results)
    for target in targets:
        for config in configs:
            options = [*_select(target, config), *flags, "--stats-json=stats.json"]
            output = pumice("run", path, "--verify", *options)
            assert "elements checked.\n" in output, output
            assert not (exact and "shrunk" in output), output
    return json.loads(Path("stats.json").read_text())


def compute(results, inputs, target, config=None, verifies=True):
    """Verifies the results for `inputs`, in order of first use, and gives them."""
    import numpy as np

    count = 1 if isinstance(results, Value) else len(results)
    flags = ["--stats-json=stats.json", *(f"--output=y{i}.npy" for i in range(count))]
    for i, array in enumerate(inputs):
        np.save(f"x{i}.npy", array)
        flags.append(f"--input=x{i}.npy")
    flags += ["--verify"] if verifies else []
    pumice("run", module(results), *_select(target, config), *flags)
    return [np.load(f"y{i}.npy") for i in range(count)]


def emit(results, form, target, config=None):
    return pumice("compile", module(results), "--emit", form, *_select(target, config))


def build(results, target, config=None):
    """Writes kernel.hsaco and kernel.json, and gives the latter."""
    files = ["-o", "kernel.hsaco", "--launch-json=kernel.json"]
    pumice("compile", module(results), *files, *_select(target, config))
    return json.loads(Path("kernel.json").read_text())


def prefills(results, target, config=None):
    arguments = build(results, target, config)["args"]
    return [a["zero_prefill"] for a in arguments if a["role"] == "output"]


def refused(results, reason, target="gfx942", config=None):
    """The module is valid but unsupported, and leaves no file."""
    options = ["-o", "refused.hsaco", *_select(target, config)]
    output = pumice("compile", module(results), *options, status=UNSUPPORTED)
    assert "unsupported: " in output and reason in output, output
    assert not Path("refused.hsaco").exists()


def list_targets(simulated_only=False):
    """AMD's chips."""
    lines = pumice("targets").splitlines()
    rows = [line.split() for line in lines if line.startswith("gfx")]
    return [row[0] for row in rows if row[-1] == "yes" or not simulated_only]
