# A file of another kind is named in one sentence, without its bytes.
#
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

import gzip
from pathlib import Path

import numpy as np
from pumice_tool import INVALID
from wary import attempt, passes

module = passes("pumice", "gen", "-m 4 -n 4 -k 4")
passes("pumice", "compile", "-", "-o", "m.hsaco", text=module)
# Version 8 of the format, from the producer "pytorch".
Path("m.onnx").write_bytes(b"\x08\x08\x12\x07pytorch\x1a\x052.4.0:\xe0\x01")
Path("m.gz").write_bytes(gzip.compress(module))
np.save("m.npy", np.zeros(3))

for name, kind in [
    ("m.hsaco", "a code object"),
    ("m.onnx", "an ONNX model"),
    ("m.npy", "a NumPy array"),
    ("m.gz", "binary data"),
]:
    for command, wanted in [("run", "a module"), ("sim", "a launch file")]:
        errors = attempt("pumice", command, name).check(INVALID).errors
        assert errors.rstrip("\n").isprintable(), errors
        assert f"'{name}' is {kind}" in errors and f"not {wanted}; " in errors, errors
