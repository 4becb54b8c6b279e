"""The benchmark problems: shapes, argument lists and NumPy references."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import kernels
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Tensor:
    """A dense row-major kernel argument."""

    name: str
    dtype: str
    shape: tuple[int, ...]
    deviation: float = 1.0
    zero_prefill: bool = False

    def sample(self, rng: np.random.Generator) -> Array:
        """Random contents: the full range for int8, else normal with `deviation`."""
        if self.dtype == "int8":
            return rng.integers(-128, 128, self.shape, dtype=np.int8)
        return rng.normal(0.0, self.deviation, self.shape).astype(self.dtype)


@dataclass(frozen=True)
class Problem:
    """One case at one size. `reference` maps float64 inputs to the outputs."""

    kernel: Any
    constants: dict[str, int]
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    tiled_extents: dict[str, int]
    flops: int
    reference: Callable[..., tuple[Array, ...]]

    def workgroups(self, tile: dict[str, int]) -> int:
        """Length of the one-dimensional grid under these tile sizes."""
        return math.prod(
            extent // tile[name] for name, extent in self.tiled_extents.items()
        )


def _gemm_f16(m: int, n: int, k: int) -> Problem:
    return Problem(
        kernel=kernels.gemm_f16,
        constants={"m": m, "n": n, "k": k},
        inputs=(
            Tensor("a", "float16", (m, k)),
            Tensor("b", "float16", (k, n), k**-0.5),
        ),
        outputs=(Tensor("out", "float16", (m, n)),),
        tiled_extents={"tile_m": m, "tile_n": n},
        flops=2 * m * n * k,
        reference=lambda a, b: (a @ b,),
    )


def _gemm_bias_gelu(m: int, n: int, k: int) -> Problem:
    def reference(a: Array, b: Array, bias: Array) -> tuple[Array]:
        linear = a @ b.T + bias
        return (0.5 * linear * (1.0 + np.vectorize(math.erf)(linear / math.sqrt(2.0))),)

    return Problem(
        kernel=kernels.gemm_bias_gelu,
        constants={"m": m, "n": n, "k": k},
        inputs=(
            Tensor("a", "float16", (m, k)),
            Tensor("b", "float16", (n, k), k**-0.5),
            Tensor("bias", "float16", (n,)),
        ),
        outputs=(Tensor("out", "float16", (m, n)),),
        tiled_extents={"tile_m": m, "tile_n": n},
        flops=2 * m * n * k,
        reference=reference,
    )


def _gemm_i8(m: int, n: int, k: int) -> Problem:
    return Problem(
        kernel=kernels.gemm_i8,
        constants={"m": m, "n": n, "k": k},
        inputs=(Tensor("a", "int8", (m, k)), Tensor("b", "int8", (n, k))),
        outputs=(Tensor("out", "int32", (m, n)),),
        tiled_extents={"tile_m": m, "tile_n": n},
        flops=2 * m * n * k,
        reference=lambda a, b: (a @ b.T,),
    )


def _convolve_nhwc(image: Array, weights: Array) -> Array:
    """3x3, stride 1, padding 1, with KRSC weights."""
    padded = np.pad(image, ((0, 0), (1, 1), (1, 1), (0, 0)))
    slide = np.lib.stride_tricks.sliding_window_view
    windows = slide(slide(padded, 3, axis=1), 3, axis=2)
    return np.asarray(np.einsum("nhwcrs,krsc->nhwk", windows, weights, optimize=True))


def _conv3x3_nhwc_relu(n: int, c: int, h: int, w: int, k: int) -> Problem:
    def reference(image: Array, weights: Array, bias: Array) -> tuple[Array]:
        return (np.maximum(_convolve_nhwc(image, weights) + bias, 0.0),)

    return Problem(
        kernel=kernels.conv3x3_nhwc_relu,
        constants={"batch": n, "channels": c, "height": h, "width": w, "filters": k},
        inputs=(
            Tensor("image", "float16", (n, h, w, c)),
            Tensor("weights", "float16", (k, 3, 3, c), (9 * c) ** -0.5),
            Tensor("bias", "float16", (k,)),
        ),
        outputs=(Tensor("out", "float16", (n, h, w, k)),),
        tiled_extents={"tile_m": n * h * w, "tile_n": k},
        flops=2 * n * h * w * k * 9 * c,
        reference=reference,
    )


def _conv_groupnorm_stats(c: int, h: int, w: int, k: int, size: int) -> Problem:
    groups = k // size

    def reference(
        image: Array, weights: Array, bias: Array
    ) -> tuple[Array, Array, Array]:
        nhwc = image.reshape(1, c, h, w).transpose(0, 2, 3, 1)
        conv = _convolve_nhwc(nhwc, weights.transpose(0, 2, 3, 1)).transpose(0, 3, 1, 2)
        # The graph rounds to f16 after the convolution and again after adding the bias.
        conv = conv.reshape(1, groups, size, h, w).astype(np.float16)
        out = (conv + bias.astype(np.float16)[:, :, None, None]).astype(np.float64)
        axes = (2, 3, 4)
        return out.mean(axes, keepdims=True), (out * out).mean(axes, keepdims=True), out

    return Problem(
        kernel=kernels.conv_groupnorm_stats,
        constants={
            "channels": c,
            "height": h,
            "width": w,
            "filters": k,
            "group_size": size,
        },
        inputs=(
            Tensor("image", "float16", (1, c // size, size, h, w)),
            Tensor("weights", "float16", (k, c, 3, 3), (9 * c) ** -0.5),
            Tensor("bias", "float16", (groups, size)),
        ),
        outputs=(
            Tensor("mean", "float32", (1, groups, 1, 1, 1), zero_prefill=True),
            Tensor("mean_square", "float32", (1, groups, 1, 1, 1), zero_prefill=True),
            Tensor("out", "float16", (1, groups, size, h, w)),
        ),
        tiled_extents={"tile_m": k, "tile_n": h * w},
        flops=2 * h * w * k * 9 * c,
        reference=reference,
    )


def _attention(heads: int, length: int, dim: int, *, causal: bool) -> Problem:
    def reference(q: Array, k: Array, v: Array) -> tuple[Array]:
        scores = q @ k.transpose(0, 2, 1) / math.sqrt(dim)
        if causal:
            scores = np.where(np.tri(length, dtype=bool), scores, -np.inf)
        odds = np.exp(scores - scores.max(-1, keepdims=True))
        return (odds / odds.sum(-1, keepdims=True) @ v,)

    shape = (heads, length, dim)
    pairs = length * (length + 1) // 2 if causal else length * length
    return Problem(
        kernel=kernels.attention,
        constants={"heads": heads, "length": length, "dim": dim, "causal": causal},
        # Wide queries make the softmax peaked, so the outputs do not average away to
        # zero.
        inputs=(
            Tensor("q", "float16", shape, 3.0),
            Tensor("k", "float16", shape),
            Tensor("v", "float16", shape),
        ),
        outputs=(Tensor("out", "float16", shape),),
        tiled_extents={"tile_m": heads * length},
        flops=4 * heads * pairs * dim,
        reference=reference,
    )


CASES = {
    "gemm_f16": {
        "full": _gemm_f16(4096, 4096, 4096),
        "small": _gemm_f16(512, 512, 384),
    },
    "gemm_bias_gelu": {
        "full": _gemm_bias_gelu(3072, 3072, 768),
        "small": _gemm_bias_gelu(256, 512, 384),
    },
    "gemm_i8": {
        "full": _gemm_i8(2048, 2048, 2048),
        "small": _gemm_i8(256, 384, 1024),
    },
    "conv3x3_nhwc_relu": {
        "full": _conv3x3_nhwc_relu(32, 128, 28, 28, 128),
        "small": _conv3x3_nhwc_relu(4, 128, 8, 12, 128),
    },
    "conv_groupnorm_stats": {
        "full": _conv_groupnorm_stats(128, 1024, 1024, 128, 4),
        "small": _conv_groupnorm_stats(64, 3, 256, 128, 4),
    },
    "attention_d64": {
        "full": _attention(16, 2048, 64, causal=False),
        "small": _attention(2, 512, 64, causal=False),
    },
    "attention_causal_d128": {
        "full": _attention(32, 2048, 128, causal=True),
        "small": _attention(2, 384, 128, causal=True),
    },
}
