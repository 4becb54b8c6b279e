# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""A random case: a valid module, and the flags to run it with."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import anchors
import indexing
import networks
from attention import attention
from attention_variants import attention_variant
from choices import Choices, Decisions
from dag import dag
from dynamic import Dynamic
from fusions import layout
from graph import Value, find_arguments, in_order, print_module
from norms import norm
from softmaxes import softmax
from spellings import respell

KINDS: dict[str, Callable[[Choices], list[Value]]] = {
    "gemm": anchors.gemm,
    "conv": anchors.conv,
    "backward": anchors.backward,
    "reduce": anchors.reduce,
    "int8": anchors.int8,
    "fp8": anchors.fp8,
    "int4": anchors.int4,
    "fp4": anchors.fp4,
    "gemm-gemm": anchors.gemm_gemm,
    "conv-gemm": anchors.conv_gemm,
    "attention": attention,
    "pointwise": anchors.pointwise,
    "norm": norm,
    "softmax": softmax,
    "attention-variant": attention_variant,
    "gated": networks.gated,
    "side-by-side": networks.side_by_side,
    "chain": networks.chain,
    "concat": indexing.concat,
    "gather": indexing.gather,
    "dag": dag,
}

# The kinds with the most forms come up more than once.
MIX = [
    *KINDS,
    "norm",
    "softmax",
    "attention-variant",
    "attention-variant",
    "dag",
    "dag",
]

COPYING_KINDS = ["gemm", "int8", "fp8", "fp4", "gemm-gemm", "attention"]
ASYNC_KINDS = ["gemm", "conv", "int8", "reduce", "gated", "gemm-gemm", "attention"]

# What a campaign can leave out.
FEATURES = """
    copies small-sizes awkward-sizes shuffles permuted-strides gaps zero-strides
    misalign input-views input-ops output-views output-slices output-ops rare-ops
    rare-types tables multi-output any-reduction chained-reductions
    ops-after-reduction shared-rhs middle-views on-the-right gqa mask causal window
    kv-cache lse flash-decoding int8-scores score-ops config split-k policy hip
    respell implicit-broadcasts broadcasts-by-strides stale-attributes loose-types
    high-rank converted-scales recip prefix epilogue sinks fp8-probabilities query-norm
    rotary paged deref returned-probabilities shifted-scores long-rows long-chains
    merge split-tiles steps dynamic dynamic-strides hints iota
""".split()

# Every simulated family. Those with the most code of their own come up most.
TARGETS = ["gfx942", "gfx950", "gfx1100", "gfx1201"] * 5
TARGETS += ["gfx950", "gfx906", "gfx908", "gfx90a", "gfx1250"] * 2
TARGETS += ["gfx9-4-generic", "gfx10-3-generic", "gfx11-generic", "gfx1151"]
TARGETS += [f"gfx{n}" for n in (*range(1010, 1014), *range(1030, 1037))]
# Those with direct copies to LDS, and how often a case is made to suit them.
COPYING_TARGETS = {"gfx950": 0.12, "sm_90a": 0.4}
CUDA_TARGETS = ["sm_90a"] * 5 + ["sm_90"]


@dataclass(frozen=True)
class Space:
    """The cases that a campaign draws from."""

    kinds: Sequence[str] = tuple(MIX)
    targets: Sequence[str] = tuple(TARGETS)
    without: frozenset[str] = frozenset()
    # Every case has a config with small tiles, which workgroups are to merge.
    always_merges: bool = False
    device: str = "sim"
    # Every case has `?` wherever that can be.
    always_dynamic: bool = False


@dataclass(frozen=True)
class Case:
    kind: str
    module: str
    # For each run. A dynamic kernel has several, at different sizes.
    runs: Sequence[Sequence[str]]
    decisions: Decisions

    @property
    def text(self) -> str:
        """The module, under the commands that run it."""
        commands = (["pumice", "run", "%s", "--verify", *flags] for flags in self.runs)
        return "".join(f"// RUN: {shlex.join(x)}\n" for x in commands) + self.module


def _config(
    c: Choices, has_two_contractions: bool, copies: bool, merges: bool, target: str
) -> tuple[str, int]:
    """A config string, and the number of parts that it splits K into."""
    suffix = "G0" if has_two_contractions else ""
    splits = 1
    if not has_two_contractions and c.chance("split-k", 0.2):
        splits = c.pick("splits", [2, 3, 4, 8])
    tiles, waves = [32, 16, 64, 128, 96, 256, 48], [1, 2, 4, 8, 2, 4, 16]
    # Multiples of 3 ask a convolution to stage an image patch.
    depths = [16, 32, 64, 128, 16, 32, 64, 48, 96, 144, 256]
    stages = [1, 2, 3, 1, 2, 3, 4, 6]
    if copies:
        # Several trips, in which each lane of several waves moves whole vectors.
        tiles, waves, depths, stages = [64, 128], [2, 4], [32, 64], [4, 5, 6, 8]
    elif merges:
        tiles, depths = [16, 32, 16, 48, 64], [16, 32, 16, 48]
    fields = {
        f"mPerBlock{suffix}": c.pick("m", [*tiles, 160]),
        f"nPerBlock{suffix}": c.pick("n", tiles),
        "kPerBlock": c.pick("k", depths),
        "numWaves": c.pick("waves", waves),
        "matrixInstrNonkdim": c.pick("instruction", [0, 16, 32], 0.4),
        "numStages": c.pick("stages", stages),
        "splitKFactor": splits,
        "gridGroupSize": c.pick("group", [0, 1, 3, 8], 0.2),
    }
    if has_two_contractions:
        fields["nPerBlockG1"] = c.pick("second-n", [0, 16, 32, 64], 0.25)
        if c.chance("steps", 0.3):
            fields["kPerBlockG1"] = c.pick("step", [16, 32, 8])
    if merges or c.chance("merge", 0.3):
        fields["numSplits"] = c.pick("merged", [2, 3, 4, 7, 16, 1000])
        if c.chance("split-tiles", 0.25):
            fields["splitTiles"] = c.pick("tail", [1, 2, 5])
    if c.chance("slices", 0.2):
        fields["numSlices"] = c.pick("slices", [2, 4, 8, 64])
    if c.chance("ping-pong", 0.15):
        fields |= {"useBlockPingpong": 1, "numWaves": 8, "numStages": 3}
    if c.chance("bf16x3", 0.1):
        fields["useBf16x3ForF32"] = 1
    # The taps of whole rows ask a depthwise convolution for a sliding window.
    if not has_two_contractions and c.chance("taps", 0.15):
        fields["kPerBlock"] = c.pick("taps", [3, 9, 2, 4, 6, 5])
        fields["nPerBlock"] = c.pick("channels", [1, 4, 16, 32])
    if not has_two_contractions and c.chance("sliver", 0.05):
        fields |= {"mPerBlock": c.pick("m", [1, 4]), "nPerBlock": c.pick("n", [1, 8])}
    if target == "sm_90a" and c.chance("async", 0.7):
        if copies or c.chance("short-trips", 0.5):
            fields["kPerBlock"] = c.pick("k", [128] if suffix else [16, 32, 32, 64])
        fields |= {
            f"mPerBlock{suffix}": c.pick("m", [64, 128, 64, 128, 192, 256, 16]),
            f"nPerBlock{suffix}": c.pick("n", [64, 128, 32, 16, 96, 256, 80]),
            "numWaves": c.pick("waves", [4, 8, 4, 8, 16]),
            "matrixInstrNonkdim": 64,
            "numStages": c.pick("stages", [4, 5, 1, 2, 3, 4, 7, 10]),
        }
    family = "attn" if has_two_contractions else "gemm"
    return f"{family}:{','.join(f'{k}={v}' for k, v in fields.items())}", splits


def _nests_contractions(results: Sequence[Value]) -> bool:
    contractions = (x for x in in_order(results) if x.is_contraction)
    return any(y.is_contraction for x in contractions for y in in_order(x.operands))


def generate(space: Space, source: int | Decisions) -> Case:
    """The case of a seed, or of the decisions of an earlier case."""
    c = Choices(source, space.without)
    # The widest accesses need operands that are plain, and direct copies to LDS
    # also need them large.
    copying = [kind for kind in space.kinds if kind in COPYING_KINDS]
    if "sm_90a" in space.targets:
        copying = [kind for kind in space.kinds if kind in ASYNC_KINDS]
    copier = next((x for x in COPYING_TARGETS if x in space.targets), "")
    copies = bool(copying and copier) and c.chance("copies", COPYING_TARGETS[copier])
    kind = c.pick("kind", copying if copies else space.kinds)
    if copies or c.chance("plain", 0.08):
        c.leave_out("awkward-sizes", "gaps", "zero-strides", "input-ops")
    if copies:
        c.leave_out("small-sizes", "input-views")
    results = KINDS[kind](c)
    if c.chance("respell", 0.3):
        with c.scope("spelling"):
            respell(c, results)
    for result in results:
        result.strides = layout(c, result.shape, is_result=True)

    with c.scope("run"):
        target = c.pick("target", space.targets)
        target = copier if copies else target
        attributes = [f'rock.arch = "{target}"']
        # On a small card, a small problem gets the config of a large one.
        if units := c.pick("units", [0, 1, 2, 6], 0.4):
            attributes.append(f"rock.num_cu = {units} : i64")
        if chiplets := c.pick("chiplets", [0, 1, 2, 3], 0.2):
            attributes.append(f"rock.num_chiplets = {chiplets} : i64")
        flags = [f"--seed={c.number('seed', 1000)}"]
        if space.device != "sim":
            flags += [f"--device={space.device}", f"--arch={target}"]
        if space.always_merges or c.chance("config", 0.95 if copies else 0.6):
            is_chain = _nests_contractions(results)
            config, splits = _config(c, is_chain, copies, space.always_merges, target)
            flags.append(f"--perf-config={config}")
            attributes += ["rock.enable_splitk_for_tuning"] if splits > 1 else []
        if c.chance("policy", 0.3):
            flags.append(f"--layout-policy={c.pick('name', ['first', 'negligible'])}")
        if c.chance("policy", 0.15):
            flags.append("--no-narrow-loads")
        if c.chance("misalign", 0.25):
            flags.append("--misalign")
        if c.chance("hip", 0.01):
            flags.append("--route=hip")
        attributes.append('rock.kernel = "mixr"')
        backwards = c.chance("backwards")
    runs = [flags]
    if space.always_dynamic or c.chance("dynamic", 0.2):
        buffers = {
            f"arg{i}": x for i, x in enumerate(find_arguments(results, backwards))
        }
        buffers |= {f"result{i}": x for i, x in enumerate(results)}
        with c.scope("dynamic"):
            dynamic = Dynamic(c, results, buffers)
        attributes.append(dynamic.format_hints())
        runs = [
            [*flags, f"--size={','.join(sizes)}"] for sizes in dynamic.sizes if sizes
        ] or runs
    module = print_module(results, ", ".join(attributes), backwards)
    return Case(kind, module, runs, c.made)
