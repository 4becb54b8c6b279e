#!/usr/bin/env python3
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Makes the folder that run.py takes to a CUDA machine. It needs no GPU.

The folder holds SUITE/MODULE/VARIANT.ptx, each with its launch file. The suites:

  check     small modules with their inputs and the reference's bounds
  merge     random modules whose workgroups merge their states, with the same data
  peer      the seven benchmark modules, with the first choice and the next few
  ablation  modules with heavy epilogues, under each policy, narrowed or not
"""

import argparse
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
# The tools of another build can be put in PATH.
TOOLS = Path(shutil.which("pumice-reference") or ROOT / "build/bin/pumice").parent
CORPUS = ROOT / "test" / "corpus"
PEER_MODULES = (
    *("gemm_f16", "gemm_bias_gelu", "gemm_i8"),
    *("conv3x3_nhwc_relu", "conv_groupnorm_stats"),
    *("attention_d64", "attention_causal_d128"),
)
ABLATION_MODULES = (
    *("conv_groupnorm_stats", "gemm_bias_gelu", "conv3x3_nhwc_relu"),
    *("resnet50_int8_downsample", "resnet50_stem", "whisper_encoder_conv1d"),
    *("mobilenetv2_depthwise", "bert_attention_masked", "llama_decode_int4"),
)
UNSUPPORTED = 2
# What PyTorch can view in place.
PLAIN_TYPES = {"float16", "bfloat16", "float32", "int8", "uint8", "int32", "int64"}


def compile_variant(module: Path, stem: Path, *flags: str) -> str:
    """Return the config that the kernel got."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    launch = stem.with_suffix(".json")
    command: list[str | Path] = [TOOLS / "pumice", "compile", module, *flags]
    command += ["--arch", "sm_90", "--emit", "ptx", "--launch-json", launch]
    subprocess.run([*command, "-o", stem.with_suffix(".ptx")], check=True)
    return str(json.loads(launch.read_text())["perf_config"])


def prepare_check(module: Path, folder: Path) -> None:
    config = compile_variant(module, folder / "default")
    # Few trips make the first choice shun pipelining, which is to be tested.
    for stages in (3, 5):
        other = re.sub(r"numStages=\d+", f"numStages={stages}", config)
        other = re.sub(r"^(gemm.*kPerBlock)=(64|128|256|512)\b", r"\1=32", other)
        compile_variant(module, folder / f"stages{stages}", "--perf-config", other)
    save_reference(module, folder)


def save_reference(module: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([TOOLS / "pumice-reference", module, scratch], check=True)
        files = Path(scratch)
        data = {path.stem: np.load(path) for path in files.glob("result*.npy")}
        data |= {path.stem: np.fromfile(path, np.uint8) for path in files.glob("*.bin")}
        np.savez_compressed(folder / "data.npz", **data)


def draw_merging_modules() -> Iterator[str]:
    """Each starts with a line that has its config. Page addresses are left out."""
    batch = 100
    fuzz = [sys.executable, str(ROOT / "utils" / "fuzz"), "--print", "--merge"]
    fuzz += ["--targets=sm_90", "--without=deref", f"--cases={batch}"]
    for seed in itertools.count(0, batch):
        cases = subprocess.check_output([*fuzz, f"--seed={seed}"], text=True)
        yield from cases.split("// -----\n")


def prepare_merge(text: str, folder: Path) -> bool:
    """Whether the module has a loop to split, and data that run.py can judge."""
    folder.mkdir(parents=True)
    module = folder / "module.mlir"
    module.write_text(text)
    config = next(word for word in text.split() if word.startswith("--perf-config"))
    try:
        compile_variant(module, folder / "default", config)
        launch = json.loads((folder / "default.json").read_text())
        results = {x.get("dtype") for x in launch["args"] if x["role"] == "output"}
        if launch.get("workspace_bytes") and results <= PLAIN_TYPES:
            save_reference(module, folder)
            return True
    except subprocess.CalledProcessError as error:
        if error.returncode != UNSUPPORTED:
            raise SystemExit(f"{module} failed") from error
    shutil.rmtree(folder)
    return False


def prepare_merges(folder: Path, count: int) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for seed, text in enumerate(draw_merging_modules()):
        if not count:
            return
        count -= prepare_merge(text, folder / f"seed{seed}")


def prepare_peer(module: Path, folder: Path) -> None:
    first = compile_variant(module, folder / "default")
    listing = subprocess.check_output(
        [str(TOOLS / "pumice"), "tune", str(module), "--arch", "sm_90", "--list"],
        text=True,
    )
    for rank, config in enumerate(listing.split()):
        if config != first:
            compile_variant(module, folder / f"quick{rank}", "--perf-config", config)


def prepare_ablation(module: Path, folder: Path) -> None:
    config = compile_variant(module, folder / "default")
    for policy in ("cost", "negligible", "first"):
        flags = ["--perf-config", config, "--layout-policy", policy]
        if policy != "cost":
            compile_variant(module, folder / policy, *flags)
        compile_variant(module, folder / f"{policy}-wide", *flags, "--no-narrow-loads")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--suite", action="append", choices=("check", "merge", "peer", "ablation")
    )
    parser.add_argument(
        "--modules",
        type=Path,
        default=CORPUS / "small",
        help="the folder of modules for the check suite",
    )
    parser.add_argument("--merges", type=int, default=200, help="default: 200")
    arguments = parser.parse_args()
    suites = {
        "check": (prepare_check, sorted(arguments.modules.glob("*.mlir"))),
        "peer": (prepare_peer, [CORPUS / "models" / f"{m}.mlir" for m in PEER_MODULES]),
        "ablation": (
            prepare_ablation,
            [CORPUS / "models" / f"{m}.mlir" for m in ABLATION_MODULES],
        ),
    }
    for suite in arguments.suite or ["merge", *suites]:
        if suite == "merge":
            prepare_merges(arguments.folder / suite, arguments.merges)
            continue
        prepare, modules = suites[suite]
        for module in modules:
            # run.py takes whatever it finds, so nothing stale or partial may stay.
            folder = arguments.folder / suite / module.stem
            shutil.rmtree(folder, ignore_errors=True)
            try:
                prepare(module, folder)
            except subprocess.CalledProcessError as error:
                shutil.rmtree(folder, ignore_errors=True)
                if error.returncode != UNSUPPORTED:
                    raise SystemExit(f"{module} failed") from error
                print(f"left out {module.name}: unsupported")


if __name__ == "__main__":
    main()
