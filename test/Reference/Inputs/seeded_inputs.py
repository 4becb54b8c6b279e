"""Seeded inputs suit the use of each argument."""

import sys
from pathlib import Path

import numpy as np
from compare import run_reference


def run(name, seed=0):
    text = (Path(sys.argv[1]) / f"{name}.mlir").read_text()
    return run_reference(text, f"--seed={seed}")


first, again, other = (run("gemm_f16_odd", seed)[0][0] for seed in (1, 1, 2))
assert (first == again).all() and np.mean(first == other) < 0.01

# Results are finite, and neither vanish nor saturate.
for path in Path(sys.argv[1]).glob("*.mlir"):
    for bounds in run(path.stem)[1]:
        low, high, nan = bounds.reshape(-1, 3).T
        assert np.isfinite(high - low).all() and not nan.any(), path
        assert np.median(high - low) < 0.5 * low.std(), path
        assert low.std() > 0.01 and len(np.unique(low)) > min(low.size / 4, 50), path

assert set(run("attn_where_mask")[0][3].flat) == {0, 1}

for scale in run("quant_dot_fp4_scaled")[0][2:4]:
    assert (np.frexp(scale)[0] == 0.5).all() and len(np.unique(scale)) > 2

_, keys, values, lengths = run("attn_kv_cache")[0]
assert ((lengths >= 0) & (lengths < 200)).all() and len(np.unique(lengths)) > 1
is_past = np.arange(200)[:, None] > lengths.reshape(3, 1, 1, 1)
assert (np.isnan(keys) == is_past).all() and (np.isnan(values) == is_past).all()
