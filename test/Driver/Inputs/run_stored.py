# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Usage: run_stored.py SOURCE STORED FOLDER

Checks that the stored module computes what its `migraphx` source does.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

source, stored, folder = sys.argv[1:]
os.makedirs(folder, exist_ok=True)
os.chdir(folder)


def pumice(*arguments):
    subprocess.run(["pumice", *arguments], check=True)


def build(module):
    pumice("compile", module, "-o", "kernel.hsaco", "--launch-json", "kernel.json")
    return json.loads(Path("kernel.json").read_text())


# Only the source knows the shapes and strides.
arguments = build(source)["args"]
launch = build(stored)
random, flags = np.random.default_rng(0), []
for argument, own in zip(arguments, launch["args"], strict=True):
    argument["file"] = argument["name"] + ".npy"
    flags.append(f"--{argument['role']}={argument['file']}")
    if argument["role"] == "input":
        values = random.integers(-4, 5, argument["shape"]) / 8
        np.save(argument["file"], values.astype(argument["dtype"]))
    else:
        argument |= {"rtol": 2e-3, "atol": 2e-3, "zero_prefill": own["zero_prefill"]}
pumice("run", source, "--verify", *flags)
Path("kernel.json").write_text(json.dumps(launch | {"args": arguments}))
pumice("sim", "kernel.json")
