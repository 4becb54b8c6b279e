"""The launches that compute a layer under a config, and their files."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import any_attention
import any_convolution
import any_gemm
import tiles
from configs import TARGETS, Config
from shapes import Attention, Convolution, Gemm, Layer, Operand, cut_head
from triton import cdiv, next_power_of_2  # type: ignore[import]
from triton.compiler import ASTSource  # type: ignore[import]
from triton.language import constexpr  # type: ignore[import]
from triton_peer import (
    HIDDEN_ARGUMENTS,
    POINTER_ATTRIBUTES,
    POINTER_TYPES,
    compile_source,
)

# Of the kernel that joins the parts of a split.
JOIN = Config((), num_warps=2)


@dataclass(frozen=True)
class Launch:
    """A kernel, with its pointers and its constants by their parameters' names."""

    kernel: Any
    inputs: dict[str, Operand | None]
    outputs: dict[str, Operand | None]
    constants: dict[str, Any]
    workgroups: int
    config: Config
    arch: str

    def pointers(self) -> dict[str, Operand]:
        given = self.inputs | self.outputs
        return {name: it for name in self.kernel.arg_names if (it := given.get(name))}

    def constexprs(self) -> dict[str, Any]:
        """An absent tensor is the constant None."""
        values = dict.fromkeys(self.inputs | self.outputs) | asdict(TARGETS[self.arch])
        values |= asdict(self.config) | self.config.tile_sizes() | self.constants
        # Triton takes a tuple's items for constants only if they say so.
        values |= {
            n: tuple(map(constexpr, v))
            for n, v in values.items()
            if isinstance(v, tuple)
        }
        pointers = self.pointers()
        return {n: values[n] for n in self.kernel.arg_names if n not in pointers}


def _sum_parts(out: Operand, config: Config, arch: str) -> tuple[Operand, list[Launch]]:
    """What the first launch writes, and the launches that make `out` of it."""
    if config.splits == 1:
        return out, []
    dtype = "int32" if out.dtype == "int32" else "float32"
    parts = Operand.packed("parts", dtype, config.splits, out.span)
    tile = 512 if out.span > 1 << 16 else 128
    constants = {"span": out.span, "splits": config.splits, "tile": tile}
    count = cdiv(out.span, tile)
    return parts, [
        Launch(
            tiles.sum_parts,
            {"parts": parts},
            {"out": out},
            constants,
            count,
            JOIN,
            arch,
        )
    ]


def _plan_gemm(gemm: Gemm, config: Config, arch: str) -> list[Launch]:
    a, b = gemm.a, gemm.b
    (batch, m, k), n = a.shape, b.shape[2]
    strides = [a.strides, b.strides, gemm.out.strides]
    if gemm.is_transposed:
        a, b, m, n = b, a, n, m
        strides = [(s[0], s[2], s[1]) for s in (a.strides, b.strides, strides[2])]
    constants: dict[str, Any] = {"batch": batch, "m": m, "n": n, "k": k}
    constants |= zip(("a_strides", "b_strides", "out_strides"), strides, strict=True)
    out, rest = _sum_parts(gemm.out, config, arch)
    count = batch * config.splits * cdiv(m, config.tile[0]) * cdiv(n, config.tile[1])
    return [
        Launch(
            any_gemm.gemm,
            {"a": a, "b": b},
            {"out": out},
            constants,
            count,
            config,
            arch,
        ),
        *rest,
    ]


def _group_strides(tensor: Operand, axis: int, groups: int) -> tuple[int, ...]:
    """Five strides, where `axis` holds the groups or the channels of them all."""
    strides = list(tensor.strides)
    if len(strides) == 4:
        strides.insert(axis, strides[axis] * (tensor.shape[axis] // groups))
    return tuple(strides)


def _plan_convolution(conv: Convolution, config: Config, arch: str) -> list[Launch]:
    constants: dict[str, Any] = {
        "groups": conv.groups,
        "extents": (conv.out.shape[0], *conv.out.shape[-2:]),
        "image": conv.x.shape[-2:],
        "window": conv.w.shape[-2:],
        "padding": conv.padding,
        "stride": conv.stride,
        "dilation": conv.dilation,
        "x_strides": _group_strides(conv.x, 1, conv.groups),
        "w_strides": _group_strides(conv.w, 0, conv.groups),
        "out_strides": _group_strides(conv.out, 1, conv.groups),
    }
    if conv.is_depthwise:
        kernel, count = any_convolution.depthwise, 1
        m, n = conv.groups, conv.pixels
    else:
        kernel, count = any_convolution.implicit_gemm, conv.groups * config.splits
        m, n = conv.matrix
        constants |= {
            "channels": conv.channels,
            "filters": conv.filters,
            "order": conv.order,
            "steps": cdiv(conv.count_steps(config.tile[2]), config.splits),
            "pixel_axis": 0 if conv.writes_channels_last else 1,
        }
    count *= cdiv(m, config.tile[0]) * cdiv(n, config.tile[1])
    out, rest = _sum_parts(conv.out, config, arch)
    inputs: dict[str, Operand | None] = {"x": conv.x, "w": conv.w}
    return [Launch(kernel, inputs, {"out": out}, constants, count, config, arch), *rest]


def _plan_attention(layer: Attention, config: Config, arch: str) -> list[Launch]:
    batch, heads, queries, depth = layer.q.shape
    _, key_heads, keys, width = layer.v.shape
    inputs = {
        "q": layer.q,
        "k": layer.k,
        "v": layer.v,
        "scale": layer.scale,
        "bias": layer.bias,
    }
    outputs = {"out": layer.out, "lse": layer.lse}
    constants: dict[str, Any] = {
        "batch": batch,
        "heads": heads,
        "key_heads": key_heads,
        "queries": queries,
        "keys": keys,
        "depth": depth,
        "width": width,
        "depths": cut_head(depth),
        "widths": cut_head(width),
        "causal": layer.causal,
        "out_strides": layer.out.strides,
    }
    constants |= {f"{name}_strides": it and it.strides for name, it in inputs.items()}
    rest = []
    if config.splits > 1:
        total, tile_n = batch * heads * queries, next_power_of_2(width)
        parts = Operand.packed("parts", "float32", config.splits, *layer.out.shape)
        lses = Operand.packed("part_lses", "float32", config.splits, total)
        tile_m = max(1, (512 if total * width > 1 << 16 else 128) // tile_n)
        sizes = {
            "total": total,
            "splits": config.splits,
            "tile_m": tile_m,
            "tile_n": tile_n,
        }
        rest = [
            Launch(
                any_attention.merge_parts,
                {"parts": parts, "part_lses": lses},
                outputs,
                constants | sizes,
                cdiv(total, tile_m),
                JOIN,
                arch,
            )
        ]
        outputs = {"out": parts, "lse": lses}
        constants["out_strides"] = parts.strides[1:]
    count = batch * heads * config.splits * cdiv(queries, config.tile[0])
    return [
        Launch(
            any_attention.attention, inputs, outputs, constants, count, config, arch
        ),
        *rest,
    ]


def plan(layer: Layer, config: Config, arch: str) -> list[Launch]:
    """One launch, or for a split two."""
    if isinstance(layer, Gemm):
        return _plan_gemm(layer, config, arch)
    if isinstance(layer, Convolution):
        return _plan_convolution(layer, config, arch)
    return _plan_attention(layer, config, arch)


def build(launch: Launch, folder: Path) -> dict[str, Any]:
    """Compile into `folder`. Return a launch file's contents, with `compile_ms`."""
    pointers, constants = launch.pointers(), launch.constexprs()
    names = launch.kernel.arg_names
    signature = {
        name: POINTER_TYPES[pointers[name].dtype] if name in pointers else "constexpr"
        for name in names
    }
    # As Triton's launcher does, promise a 32-bit range only below 2 GiB.
    attributes = {
        (names.index(name),): POINTER_ATTRIBUTES[
            : 2 if it.span * it.width < 1 << 31 else 1
        ]
        for name, it in pointers.items()
    }
    source = ASTSource(launch.kernel, signature, constants, attributes)
    built = compile_source(source, launch.arch, launch.config)
    hsaco = folder / f"{built.symbol}.hsaco"
    hsaco.write_bytes(built.hsaco)
    arguments: list[dict[str, Any]] = [
        asdict(it) | {"role": "input" if name in launch.inputs else "output"}
        for name, it in pointers.items()
    ]
    arguments += [
        {"name": name, "role": "hidden", "value": 0} for name in HIDDEN_ARGUMENTS
    ]
    offsets = built.listing.kernarg_offsets()
    wave_size = TARGETS[launch.arch].wave_size
    return {
        "arch": launch.arch,
        "hsaco": hsaco.name,
        "symbol": built.symbol,
        "grid": [launch.workgroups, 1, 1],
        "block": [launch.config.num_warps * wave_size, 1, 1],
        "wave_size": wave_size,
        "dynamic_lds_bytes": built.lds_bytes,
        "kernarg_bytes": built.listing.kernarg_bytes(),
        "args": [
            argument | {"offset": offset, "size": 8}
            for argument, offset in zip(arguments, offsets, strict=True)
        ],
        "compile_ms": built.cpu_ms["total"],
        "spills": built.listing.resources()["vgpr_spills"],
    }
