"""Makes the arrays of run.mlir, or checks the results against NumPy."""

import sys

import numpy as np

folder = sys.argv[2]
a = np.arange(15.0).reshape(3, 5) - 4
b = np.arange(35.0).reshape(5, 7) % 3
if sys.argv[1] == "make":
    np.save(f"{folder}/a.npy", np.asfortranarray(a).astype(">f8"))
    np.save(f"{folder}/b.npy", b.astype(np.float32))
else:
    product, rectified = (np.load(f"{folder}/y{i}.npy") for i in range(2))
    assert product.dtype == np.float32 and (product == a @ b).all()
    assert rectified.dtype == np.float16 and (rectified == np.maximum(a @ b, 0)).all()
