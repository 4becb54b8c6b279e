# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Read the times that a checkout of ROCm/aiter lists for its assembly kernels.

Gemm times are in the tuners' tables, which name the fastest kernel for each shape.
Attention rates are in the README of its benchmark.
"""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# The folders of hsa/CHIP that hold gemms.
FAMILIES = {
    "bf16gemm": "bf16",
    "fp8gemm_blockscale": "fp8",
    "f4gemm": "fp4",
    "i8gemm": "i8",
}
ATTENTION_TABLE = "op_tests/cpp/mha/README.md"
# The products in that table's columns: MI300X and MI355X.
ATTENTION_PRODUCTS = (("gfx942", 304), ("gfx950", 256))
# The largest table has 1 MiB.
MAX_MIB = 16


@dataclass(frozen=True)
class Gemm:
    """An m x k matrix times the transpose of an n x k one."""

    m: int
    n: int
    k: int
    # The number of parts that k is cut into.
    split: int = 1
    bias: bool = False
    output_type: str = "bfloat16"

    @property
    def flops(self) -> int:
        return 2 * self.m * self.n * self.k


@dataclass(frozen=True)
class Attention:
    """Forward attention in bf16, on tensors of batch x sequence x heads x size."""

    batch: int
    query_heads: int
    key_heads: int
    queries: int
    keys: int
    head_size: int
    causal: bool

    @property
    def flops(self) -> int:
        """As aiter's benchmark counts them: a mask halves the two products."""
        scores = self.batch * self.query_heads * self.queries * self.keys
        return 4 * scores * self.head_size // (2 if self.causal else 1)


@dataclass(frozen=True)
class Row:
    """One measured launch. Paths are relative to the checkout."""

    chip: str
    compute_units: int
    # bf16, fp8, fp4, i8 or attention.
    family: str
    code_object: str
    symbol: str
    # What a workgroup takes at a time: m x n, or queries x keys.
    tile: tuple[int, int]
    problem: Gemm | Attention
    microseconds: float
    source: str

    @property
    def flops(self) -> int:
        return self.problem.flops


def read_lines(path: Path) -> list[str]:
    with path.open("rb") as file:
        data = file.read((MAX_MIB << 20) + 1)
    if len(data) > MAX_MIB << 20:
        raise ValueError(f"{path} has over {MAX_MIB} MiB; use another commit")
    return data.decode("utf-8-sig").splitlines()


def read_table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(read_lines(path), skipinitialspace=True))


def read_gemm_rows(checkout: Path) -> Iterator[Row]:
    kernels = {}
    for folder, family in FAMILIES.items():
        for path in checkout.glob(f"hsa/*/{folder}/*.csv"):
            for entry in read_table(path):
                # The tables spell a column as tileM, tile_M or tile_m.
                kernel = {k.lower().replace("_", ""): v for k, v in entry.items()}
                code = (path.parent / kernel["coname"]).relative_to(checkout)
                tile = int(kernel["tilem"]), int(kernel["tilen"])
                kernels[code.parts[1], kernel["knlname"]] = family, str(code), tile

    for path in sorted(checkout.glob("aiter/configs/**/*tuned*gemm*.csv")):
        for entry in read_table(path):
            chip, symbol = entry.get("gfx", ""), entry.get("kernelName", "")
            if (chip, symbol) not in kernels or float(entry["us"]) <= 0:
                continue
            family, code_object, tile = kernels[chip, symbol]
            split = int(entry["splitK"])
            problem = Gemm(
                m=int(entry["M"]),
                n=int(entry["N"]),
                k=int(entry["K"]),
                split=1 << split if family == "fp4" else max(split, 1),
                bias=entry.get("bias") == "True",
                output_type=entry.get("outdtype", "bfloat16").removeprefix("torch."),
            )
            yield Row(
                chip=chip,
                compute_units=int(entry["cu_num"]),
                family=family,
                code_object=code_object,
                symbol=symbol,
                tile=tile,
                problem=problem,
                microseconds=float(entry["us"]),
                source=str(path.relative_to(checkout)),
            )


def find_attention_kernel(
    checkout: Path, chip: str, problem: Attention
) -> tuple[str, str, tuple[int, int]]:
    """Returns the code object, symbol and tile that the benchmark's defaults pick."""
    folder = Path("hsa", chip, "fmha_v3_fwd")
    wanted = {
        "dtype": "bf16",
        "hdim_q": str(problem.head_size),
        "hdim_v": str(problem.head_size),
        "mask": "2" if problem.causal else "0",
        "mode": "0",
    }
    table = checkout / folder / "fmha_fwd.csv"
    if chip == "gfx942":
        # It has no instruction to round to bf16. The default rounds ties away.
        wanted["bf16_cvt"] = "1"
        folder /= "MI300"
    for entry in read_table(table):
        if wanted.items() <= entry.items():
            tile = int(entry["ts_qo"]), int(entry["ts_kv"])
            return str(folder / entry["co_name"]), entry["knl_name"], tile
    raise ValueError(f"{table} has no kernel for {problem}; use another commit")


def read_attention_rows(checkout: Path) -> Iterator[Row]:
    for line in read_lines(checkout / ATTENTION_TABLE):
        cells = [cell.strip() for cell in line.strip().strip("|").split("|")]
        if len(cells) < 9 or not all(cell.isdigit() for cell in cells[:7]):
            continue
        batch, query_heads, key_heads, queries, keys, size, mask = map(int, cells[:7])
        problem = Attention(
            batch, query_heads, key_heads, queries, keys, size, bool(mask)
        )
        for (chip, units), tflops in zip(ATTENTION_PRODUCTS, cells[7:9], strict=True):
            code_object, symbol, tile = find_attention_kernel(checkout, chip, problem)
            yield Row(
                chip=chip,
                compute_units=units,
                family="attention",
                code_object=code_object,
                symbol=symbol,
                tile=tile,
                problem=problem,
                microseconds=problem.flops / float(tflops) / 1e6,
                source=ATTENTION_TABLE,
            )


def read_rows(checkout: Path) -> list[Row]:
    if not (checkout / ATTENTION_TABLE).is_file():
        raise ValueError(
            f"{checkout} has no {ATTENTION_TABLE}; give the root of a checkout of "
            "ROCm/aiter, such as commit e4048607"
        )
    return [*read_gemm_rows(checkout), *read_attention_rows(checkout)]
