# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs what the last release stored, against the reference of its source."""

import json
from pathlib import Path

import numpy as np
from pumice_tool import run

RELEASE = Path(__file__).resolve().with_name("release")


def get_source(name):
    return RELEASE / f"{name}.migraphx.mlir"


def build(module, *flags):
    """Writes kernel.hsaco, and returns its launch file."""
    run("pumice", "compile", module, *flags, "-o=kernel.hsaco", "--launch-json=k.json")
    return json.loads(Path("k.json").read_text())


def check_launch(source, launch):
    """The launch must give what `source` does. Its arguments are completed."""
    random, flags = np.random.default_rng(0), []
    for argument in launch["args"]:
        argument["file"] = argument["name"] + ".npy"
        flags.append(f"--{argument['role']}={argument['file']}")
        if argument["role"] == "input":
            values = random.integers(-4, 5, argument["shape"])
            values = values if "int" in argument["dtype"] else values / 8
            np.save(argument["file"], values.astype(argument["dtype"]))
        else:
            argument |= {"rtol": 2e-3, "atol": 2e-3}
    run("pumice", "run", source, "--verify", *flags)
    Path("k.json").write_text(json.dumps(launch))
    outputs = sum(argument["role"] == "output" for argument in launch["args"])
    assert run("pumice", "sim", "k.json").count("' matches") == outputs > 0


def check_module(source, stored):
    # Only the source knows the shapes and strides.
    arguments = build(source)["args"]
    launch = build(stored)
    for argument, own in zip(arguments, launch["args"], strict=True):
        argument["zero_prefill"] = own.get("zero_prefill", False)
    check_launch(source, launch | {"args": arguments})
