"""Compile the benchmark cases with Triton's AMD back end, without a GPU."""

import argparse
import json
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import triton  # type: ignore[import]
from cases import CASES, Problem
from configs import CONFIGS, TARGETS, Config
from isa import Listing, mix
from triton import knobs
from triton._C.libtriton import llvm  # type: ignore[import]
from triton.backends.compiler import GPUTarget  # type: ignore[import]
from triton.compiler import ASTSource  # type: ignore[import]

SEED = 1
POINTER_TYPES = {
    "bfloat16": "*bf16",
    "float16": "*fp16",
    "float32": "*fp32",
    "int8": "*i8",
    "int32": "*i32",
}
POINTER_ATTRIBUTES = [["tt.divisibility", 16], ["tt.pointer_range", 32]]
HIDDEN_ARGUMENTS = ("global_scratch", "profile_scratch")
# Relative and absolute: a result passes if |got - expected| <= tolerance * (1 +
# |expected|).
TOLERANCES = {"float16": 4e-3, "float32": 1e-4, "int32": 0.0}


@dataclass(frozen=True)
class Build:
    """The products of one compilation."""

    symbol: str
    hsaco: bytes
    listing: Listing
    lds_bytes: int
    cpu_ms: dict[str, float]


class StageRecorder:
    """Records the CPU time and the result of each stage of one Triton compilation."""

    def __init__(self) -> None:
        self.ms: dict[str, float] = {}
        self.results: dict[str, Any] = {}

    def timed(self, name: str, stage: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap `stage` so that calling it is recorded under `name`."""

        def run(*args: object) -> object:
            start = time.process_time()
            self.results[name] = stage(*args)
            self.ms[name] = 1e3 * (time.process_time() - start)
            return self.results[name]

        return run

    def instrument(self, _backend: object, stages: dict[str, Any], *_: object) -> None:
        """Triton's stage inspection hook."""
        stages.update({name: self.timed(name, stage) for name, stage in stages.items()})

    def breakdown(self) -> dict[str, float]:
        """The total, then disjoint stages that add up to it."""
        stages = {
            "ttir": self.ms["ttir"],
            "ttgir": self.ms["ttgir"],
            "lower_to_llvm": self.ms["llir"] - self.ms["llvm_opt"],
            "llvm_opt": self.ms["llvm_opt"],
            "llvm_codegen": self.ms["amdgcn"],
            "assemble_link": self.ms["hsaco"],
        }
        total = self.ms["total"]
        times = {
            "total": total,
            "frontend_and_driver": total - sum(stages.values()),
            **stages,
        }
        return {name: round(ms, 1) for name, ms in times.items()}


def kernel_constants(problem: Problem, arch: str, config: Config) -> dict[str, int]:
    """Values for all of the kernel's compile-time parameters."""
    values = (
        problem.constants | config.tile_sizes() | asdict(config) | asdict(TARGETS[arch])
    )
    return {name: values[name] for name in problem.kernel.arg_names if name in values}


def compile_cold(problem: Problem, arch: str, config: Config) -> Build:
    """Compile a case once."""
    tensors = problem.inputs + problem.outputs
    constants = kernel_constants(problem, arch, config)
    signature = {tensor.name: POINTER_TYPES[tensor.dtype] for tensor in tensors}
    signature |= dict.fromkeys(constants, "constexpr")
    attributes = {(index,): POINTER_ATTRIBUTES for index in range(len(tensors))}
    source = ASTSource(problem.kernel, signature, constants, attributes)
    return compile_source(source, arch, config)


def compile_source(source: ASTSource, arch: str, config: Config) -> Build:
    """Compile once, into an empty Triton cache."""
    target = GPUTarget("hip", arch, TARGETS[arch].wave_size)
    options = {
        "num_warps": config.num_warps,
        "num_stages": config.num_stages,
        "matrix_instr_nonkdim": config.matrix_instr_nonkdim,
        "kpack": config.kpack,
        "waves_per_eu": config.waves_per_eu,
    }
    recorder = StageRecorder()
    with (
        tempfile.TemporaryDirectory() as cache,
        knobs.amd.scope(),
        knobs.cache.scope(),
        knobs.compilation.scope(),
        knobs.runtime.scope(),
        mock.patch.object(
            llvm, "optimize_module", recorder.timed("llvm_opt", llvm.optimize_module)
        ),
    ):
        knobs.amd.use_buffer_ops = True
        knobs.amd.use_async_copy = config.async_copy
        knobs.amd.use_in_thread_transpose = config.in_thread_transpose
        knobs.cache.dir = cache
        # Do not charge Triton for debug information or for writing its intermediate
        # forms.
        knobs.compilation.disable_line_info = True
        knobs.compilation.store_binary_only = True
        knobs.runtime.add_stages_inspection_hook = recorder.instrument
        kernel = recorder.timed("total", triton.compile)(source, target, options)
    return Build(
        symbol=kernel.metadata.name,
        hsaco=recorder.results["hsaco"],
        listing=Listing.parse(recorder.results["amdgcn"]),
        lds_bytes=kernel.metadata.shared,
        cpu_ms=recorder.breakdown(),
    )


def check_fit(build: Build, arch: str) -> None:
    """Refuse a kernel that could not be launched, or would be an unfairly weak peer."""
    resources = build.listing.resources()
    if build.lds_bytes > TARGETS[arch].lds_limit:
        raise SystemExit(
            f"{build.symbol} on {arch}: {build.lds_bytes} bytes of LDS is too much"
        )
    if (
        resources["vgpr_spills"]
        or resources["sgpr_spills"]
        or resources["scratch_bytes"]
    ):
        raise SystemExit(f"{build.symbol} on {arch}: spills registers: {resources}")


def write_data(case: str, problem: Problem, directory: Path) -> dict[str, str]:
    """Save seeded inputs and expected outputs; return each argument's file name."""
    rng = np.random.default_rng(SEED)
    inputs = [tensor.sample(rng) for tensor in problem.inputs]
    outputs = problem.reference(*(array.astype(np.float64) for array in inputs))
    files = {tensor.name: f"{case}.{tensor.name}.npy" for tensor in problem.inputs}
    files |= {
        tensor.name: f"{case}.{tensor.name}.expected.npy" for tensor in problem.outputs
    }
    for tensor, array in zip(
        problem.inputs + problem.outputs, [*inputs, *outputs], strict=True
    ):
        np.save(
            directory / files[tensor.name],
            np.ascontiguousarray(array, dtype=tensor.dtype),
        )
    return files


def describe_arguments(
    problem: Problem, listing: Listing, files: dict[str, str]
) -> list[dict[str, Any]]:
    """The kernel argument segment, in order. Every entry is a 64-bit global pointer."""
    arguments: list[dict[str, Any]] = []
    for tensor in problem.inputs + problem.outputs:
        entry: dict[str, Any] = {"name": tensor.name, "role": "input"}
        entry |= {"dtype": tensor.dtype, "shape": tensor.shape}
        if tensor in problem.outputs:
            tolerance = TOLERANCES[tensor.dtype]
            entry |= {"role": "output", "zero_prefill": tensor.zero_prefill}
            entry |= {"rtol": tolerance, "atol": tolerance}
        if files:
            entry["file"] = files[tensor.name]
        arguments.append(entry)
    arguments += [
        {"name": name, "role": "hidden", "value": 0} for name in HIDDEN_ARGUMENTS
    ]
    return [
        entry | {"offset": offset, "size": 8}
        for entry, offset in zip(arguments, listing.kernarg_offsets(), strict=True)
    ]


def describe_code(listing: Listing) -> dict[str, Any]:
    """Static instruction counts."""
    label, body = listing.hot_loop()
    return {
        "hot_loop": {
            "label": label,
            **mix(body),
            "opcodes": dict(Counter(body).most_common()),
        },
        "loops": {name: mix(body) for name, body in listing.loops.items()},
        "whole_kernel": mix(listing.instructions),
        "mnemonics": sorted(listing.mnemonics()),
    }


def emit(
    case: str, arch: str, size: str, directory: Path, files: dict[str, str], repeat: int
) -> dict[str, Any]:
    """Write one code object, its assembly and its description; return the last."""
    problem, config = CASES[case][size], CONFIGS[case][arch]
    builds = [compile_cold(problem, arch, config) for _ in range(repeat)]
    build = min(builds, key=lambda candidate: candidate.cpu_ms["total"])
    check_fit(build, arch)
    stem = f"{case}.{arch}"
    description = {
        "case": case,
        "arch": arch,
        "size": size,
        "triton": triton.__version__,
        "hsaco": f"{stem}.hsaco",
        "symbol": build.symbol,
        "grid": [problem.workgroups(config.tile_sizes()), 1, 1],
        "block": [config.num_warps * TARGETS[arch].wave_size, 1, 1],
        "wave_size": TARGETS[arch].wave_size,
        "dynamic_lds_bytes": build.lds_bytes,
        "kernarg_bytes": build.listing.kernarg_bytes(),
        "args": describe_arguments(problem, build.listing, files),
        "constants": kernel_constants(problem, arch, config),
        "flops": problem.flops,
        "config": asdict(config),
        "compile_cpu_ms": build.cpu_ms,
        "compile_cpu_ms_totals": [candidate.cpu_ms["total"] for candidate in builds],
        "resources": build.listing.resources(),
        **describe_code(build.listing),
    }
    (directory / f"{stem}.hsaco").write_bytes(build.hsaco)
    (directory / f"{stem}.s").write_text(build.listing.text)
    (directory / f"{stem}.json").write_text(json.dumps(description, indent=2) + "\n")
    return description


def summary_line(description: dict[str, Any]) -> str:
    """One row of the progress table."""
    times, loop = description["compile_cpu_ms"], description["hot_loop"]
    return (
        f"{description['case']:<22} {description['arch']:<8}"
        f" {times['total']:5.0f} ms ({times['llvm_codegen']:4.0f} codegen)"
        f" {description['resources']['vgprs_total']:4} VGPRs"
        f" {description['dynamic_lds_bytes']:7} B LDS"
        f" {loop['matrix']:4} matrix + {loop['total'] - loop['matrix']:4} other"
        f" in {loop['label']}"
    )


def write_mnemonics(directory: Path, arch: str) -> str:
    """List the mnemonics of all cases for `arch` in `directory`; return a summary."""
    paths = [
        path for case in CASES if (path := directory / f"{case}.{arch}.json").exists()
    ]
    names = sorted(
        {name for path in paths for name in json.loads(path.read_text())["mnemonics"]}
    )
    (directory / f"mnemonics.{arch}.txt").write_text("\n".join(names) + "\n")
    return f"{arch}: {len(names)} distinct mnemonics in {len(paths)} kernels"


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="output directory"
    )
    parser.add_argument(
        "--case", nargs="+", action="extend", choices=CASES, help="default: all"
    )
    parser.add_argument(
        "--arch", nargs="+", action="extend", choices=TARGETS, help="default: all"
    )
    parser.add_argument("--size", choices=("full", "small"), default="full")
    parser.add_argument(
        "--repeat", type=int, default=3, help="cold compilations to take the fastest of"
    )
    arguments = parser.parse_args()
    if arguments.repeat < 1:
        parser.error("--repeat must be at least 1")
    return arguments


def main() -> None:
    """Build the selected cases for the selected targets."""
    arguments = parse_arguments()
    cases, arches = arguments.case or list(CASES), arguments.arch or list(TARGETS)
    directory, size = arguments.out, arguments.size
    directory.mkdir(parents=True, exist_ok=True)
    # Warm-up: the first compilation in a process also hashes Triton and initialises
    # LLVM.
    compile_cold(CASES[cases[0]][size], arches[0], CONFIGS[cases[0]][arches[0]])
    for case in cases:
        files = (
            write_data(case, CASES[case][size], directory) if size == "small" else {}
        )
        for arch in arches:
            description = emit(case, arch, size, directory, files, arguments.repeat)
            print(summary_line(description), flush=True)
    for arch in arches:
        print(write_mnemonics(directory, arch))


if __name__ == "__main__":
    main()
