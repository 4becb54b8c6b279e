# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Usage: add_arrays.py LAUNCH ERROR

Gives the launch file of a dot its inputs and their product, to one element of
which ERROR is added.
"""

import json
import sys
from pathlib import Path

import numpy as np

path = Path(sys.argv[1])
launch = json.loads(path.read_text())
random = np.random.default_rng(0)
a, b = (random.integers(-9, 9, argument["shape"]) for argument in launch["args"][:2])
product = a @ b
product[-1, -1] += int(sys.argv[2])
for argument, array in zip(launch["args"], (a, b, product), strict=True):
    argument["file"] = argument["name"] + ".npy"
    np.save(path.with_name(argument["file"]), array.astype(np.float32))
launch["args"][-1] |= {"rtol": 0, "atol": 0}
path.write_text(json.dumps(launch))
