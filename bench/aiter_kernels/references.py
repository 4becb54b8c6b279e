# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Random inputs in the layouts that aiter's kernels take, and NumPy's results."""

from dataclasses import dataclass
from typing import Any

from vectors import NDArray, np

from .launches import round_up
from .rows import Attention, Gemm, Row

Array = NDArray[Any]

# By code; the fourth bit is the sign.
FP4_VALUES = np.outer([1, -1], [0, 0.5, 1, 1.5, 2, 3, 4, 6]).ravel()
E8M0_BIAS = 127


@dataclass(frozen=True)
class Reference:
    # By the name of the argument.
    inputs: dict[str, Array]
    expected: Array
    # The result with the last step of the sum left out, which must not pass.
    spoiled: Array


def draw(random: np.random.Generator, *shape: int) -> Array:
    """Eighths up to 2, which bf16 and both kinds of fp8 hold exactly."""
    return (random.integers(-16, 17, shape) / 8).astype(np.float32)


def shuffle_weights(b: Array) -> Array:
    """Bytes in blocks of 16 rows x 16 columns, which is what 16 lanes load."""
    rows, columns = b.shape
    blocks = b.reshape(rows // 16, 16, columns // 16, 16)
    return blocks.swapaxes(1, 2).reshape(rows, columns)


def shuffle_scales(scales: Array) -> Array:
    """A lane's dword has the scales of two rows for two MFMAs along k."""
    rows, columns = scales.shape
    padded = np.pad(scales, ((0, round_up(rows, 256) - rows), (0, 0)))
    blocks = padded.reshape(-1, 2, 16, columns // 8, 2, 4)
    return blocks.transpose(0, 3, 5, 2, 4, 1).reshape(padded.shape)


def make_fp4(random: np.random.Generator, rows: int, k: int) -> tuple[Array, ...]:
    """Returns the values, their packed codes and their scales."""
    codes = random.integers(0, 16, (rows, k), dtype=np.uint8)
    exponents = random.integers(-1, 2, (rows, k // 32))
    values = FP4_VALUES[codes] * np.repeat(2.0**exponents, 32, axis=1)
    scales = shuffle_scales((exponents + E8M0_BIAS).astype(np.uint8))
    return values, codes[:, ::2] | codes[:, 1::2] << 4, scales


def make_gemm(random: np.random.Generator, family: str, gemm: Gemm) -> Reference:
    m, n, k = gemm.m, gemm.n, gemm.k

    def draw_scales(*shape: int) -> Array:
        return random.uniform(0.5, 1.5, shape).astype(np.float32)

    a, b, bias = draw(random, m, k), draw(random, n, k), draw(random, n)
    if family == "bf16":
        inputs = {"a": a, "b": b} | ({"bias": bias} if gemm.bias else {})
    elif family == "fp4":
        a, a_codes, a_scale = make_fp4(random, m, k)
        b, b_codes, b_scale = make_fp4(random, n, k)
        inputs = {"a": a_codes, "b": shuffle_weights(b_codes)}
        inputs |= {"a_scale": a_scale, "b_scale": b_scale}
    elif family == "fp8":
        a_scale, b_scale = draw_scales(k // 128, m), draw_scales(n // 128, k // 128)
        # aiter passes a bias of zeros, and never another.
        inputs = {"a": a, "b": shuffle_weights(b), "bias": np.zeros_like(bias)}
        inputs |= {"a_scale": a_scale, "b_scale": b_scale}
        a = a * np.repeat(a_scale.T, 128, axis=1)
        b = b * np.kron(b_scale, np.ones((128, 128)))
    else:
        a, b = (random.integers(-127, 128, (r, k), dtype=np.int8) for r in (m, n))
        a_scale, b_scale = draw_scales(m) / 64, draw_scales(n) / 64
        inputs = {"a": a, "b": shuffle_weights(b), "bias": bias}
        inputs |= {"a_scale": a_scale, "b_scale": b_scale}
        a, b = a * a_scale[:, None], b * b_scale[:, None]

    def multiply(depth: int) -> Array:
        product: Array = a[:, :depth].astype(np.float64) @ b[:, :depth].T
        product += inputs.get("bias", 0)
        return product

    return Reference(inputs, multiply(k), multiply(k - 1))


def make_attention(random: np.random.Generator, problem: Attention) -> Reference:
    batch, size = problem.batch, problem.head_size
    q = draw(random, batch, problem.queries, problem.query_heads, size)
    k, v = (draw(random, batch, problem.keys, problem.key_heads, size) for _ in "kv")
    repeats = problem.query_heads // problem.key_heads
    keys, values = (np.repeat(x, repeats, axis=2).swapaxes(1, 2) for x in (k, v))
    scores = q.swapaxes(1, 2).astype(np.float64) @ keys.swapaxes(2, 3) * size**-0.5
    weights = np.exp(scores)
    if problem.causal:
        weights = np.tril(weights, problem.keys - problem.queries)

    def attend(count: int) -> Array:
        some = weights[..., :count]
        result: Array = some @ values[:, :, :count] / some.sum(axis=3, keepdims=True)
        return result.swapaxes(1, 2)

    inputs = {"q": q, "k": k, "v": v}
    return Reference(inputs, attend(problem.keys), attend(problem.keys - 1))


def make_reference(row: Row) -> Reference:
    random = np.random.default_rng(0)
    if isinstance(row.problem, Attention):
        return make_attention(random, row.problem)
    return make_gemm(random, row.family, row.problem)
