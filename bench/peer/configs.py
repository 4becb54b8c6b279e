"""The targets, and the Triton configuration chosen for each case on each of them."""

from dataclasses import dataclass
from functools import partial


@dataclass(frozen=True)
class Target:
    """What the peer needs to know about a GPU."""

    wave_size: int
    lds_limit: int
    chiplets: int
    compute_units: int


@dataclass(frozen=True)
class Config:
    """Tile sizes (m, n and, except for attention, k) and Triton's tuning options."""

    tile: tuple[int, ...]
    num_warps: int
    num_stages: int = 2
    matrix_instr_nonkdim: int = 0
    kpack: int = 1
    waves_per_eu: int = 0
    async_copy: bool = False
    in_thread_transpose: bool = False
    staged_store: bool = False
    split_diagonal: bool = True
    splits: int = 1

    def tile_sizes(self) -> dict[str, int]:
        """The tile sizes under the kernels' parameter names."""
        return dict(zip(("tile_m", "tile_n", "tile_k"), self.tile, strict=False))


TARGETS = {
    "gfx942": Target(wave_size=64, lds_limit=64 << 10, chiplets=8, compute_units=304),
    "gfx950": Target(wave_size=64, lds_limit=160 << 10, chiplets=8, compute_units=256),
    "gfx1100": Target(wave_size=32, lds_limit=64 << 10, chiplets=1, compute_units=96),
    "gfx1201": Target(wave_size=32, lds_limit=64 << 10, chiplets=1, compute_units=64),
}

# With four waves LLVM keeps accumulators in AGPRs and copies them on every iteration,
# unless it is asked for two waves per SIMD; eight waves imply that. In-thread
# transposition is Triton's default on gfx942 only, but on RDNA it replaces 16-bit LDS
# reads of an n-major operand by 128-bit ones.
_gfx942 = partial(
    Config, matrix_instr_nonkdim=16, kpack=2, waves_per_eu=2, in_thread_transpose=True
)
_gfx950 = partial(Config, matrix_instr_nonkdim=16, waves_per_eu=2, async_copy=True)
# The gfx1100 accumulator gives a lane no two adjacent elements, so direct stores are
# all scalar; only attention keeps them, because staging makes it spill.
_gfx1100 = partial(Config, in_thread_transpose=True, staged_store=True)
_gfx1201 = partial(Config, in_thread_transpose=True)
USUAL = {"gfx942": _gfx942, "gfx950": _gfx950, "gfx1100": _gfx1100, "gfx1201": _gfx1201}

CONFIGS = {
    "gemm_f16": {
        # Triton applies its ping-pong schedule to this tile with kpack 1, but not with
        # kpack 2.
        "gfx942": _gfx942((256, 256, 64), 8, kpack=1),
        "gfx950": _gfx950((256, 256, 64), 8),
        "gfx1100": _gfx1100((128, 256, 32), 8),
        "gfx1201": _gfx1201((128, 256, 32), 8),
    },
    "gemm_bias_gelu": {
        "gfx942": _gfx942((256, 128, 64), 8),
        "gfx950": _gfx950(
            (128, 128, 64), 4, matrix_instr_nonkdim=32, waves_per_eu=3, async_copy=False
        ),
        "gfx1100": _gfx1100((128, 128, 32), 4),
        "gfx1201": _gfx1201((128, 128, 32), 4),
    },
    "gemm_i8": {
        "gfx942": _gfx942((128, 128, 256), 8),
        "gfx950": _gfx950((128, 128, 128), 4, num_stages=3),
        "gfx1100": _gfx1100((128, 128, 64), 4),
        "gfx1201": _gfx1201((128, 128, 64), 4),
    },
    "conv3x3_nhwc_relu": {
        "gfx942": _gfx942((128, 128, 128), 8),
        "gfx950": _gfx950((128, 128, 64), 8, num_stages=3),
        "gfx1100": _gfx1100((128, 128, 32), 4),
        "gfx1201": _gfx1201((128, 128, 32), 4),
    },
    "conv_groupnorm_stats": {
        "gfx942": _gfx942((128, 128, 64), 4, waves_per_eu=3),
        "gfx950": _gfx950(
            (128, 128, 64),
            4,
            waves_per_eu=3,
            async_copy=False,
            in_thread_transpose=True,
        ),
        "gfx1100": _gfx1100((128, 128, 32), 4),
        "gfx1201": _gfx1201((128, 128, 32), 4),
    },
    "attention_d64": {
        "gfx942": _gfx942((128, 64), 4, matrix_instr_nonkdim=32),
        "gfx950": _gfx950((128, 128), 4, matrix_instr_nonkdim=32),
        "gfx1100": _gfx1100((128, 32), 4, num_stages=1, staged_store=False),
        "gfx1201": _gfx1201((128, 64), 4, num_stages=1),
    },
    "attention_causal_d128": {
        "gfx942": _gfx942((128, 64), 4, matrix_instr_nonkdim=32),
        "gfx950": _gfx950((128, 64), 4, matrix_instr_nonkdim=32),
        # Two loops spill at this tile size, and the sizes that do not spill run more
        # instructions.
        "gfx1100": _gfx1100((128, 32), 8, staged_store=False, split_diagonal=False),
        "gfx1201": _gfx1201((128, 32), 8),
    },
}
