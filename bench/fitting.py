# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""What the fits share: their samples, the estimates, and the tables in C++."""

import json
import re
import subprocess
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fused_layers import draw_fused_layer
from measuring import MODELS, ROOT, TOOLS
from seeded_layers import draw_layer
from starved_layers import draw_small_layer, draw_starved_layer
from varied_layers import draw_clocked_layer, draw_long_rows, draw_varied_layer
from vectors import Vector, np

FOLDER = ROOT / "build" / "fitting"
GROUPS = (
    ("layers", draw_layer, range(192)),
    ("held out", draw_layer, range(192, 228)),
    ("starved", draw_starved_layer, range(48)),
    ("starved, held out", draw_starved_layer, range(48, 60)),
    ("small", draw_small_layer, range(48)),
    ("small, held out", draw_small_layer, range(48, 60)),
    ("varied, held out", draw_varied_layer, range(96)),
    ("varied", draw_varied_layer, range(96, 576)),
    ("fused, held out", draw_fused_layer, range(36)),
    ("fused", draw_fused_layer, range(36, 192)),
    ("long rows, held out", draw_long_rows, range(12)),
    ("long rows", draw_long_rows, range(12, 48)),
)
# The simulator cannot run these targets. bench/hopper/sample.py times them.
CLOCKED_TARGETS = ("sm_90a",)
CLOCKED_GROUPS = (
    ("varied, held out", draw_clocked_layer, range(51)),
    ("varied", draw_clocked_layer, range(51, 255)),
)


@dataclass
class Space:
    module: Path
    target: str
    group: str
    # What was measured for each config.
    truth: dict[str, float]

    @property
    def samples(self) -> Path:
        """Where the microseconds of its configs are kept."""
        return FOLDER / f"{self.module.stem}.{self.target}.json"

    def read_samples(self) -> dict[str, float]:
        return (
            dict(json.loads(self.samples.read_text())) if self.samples.exists() else {}
        )


def list_spaces(targets: Sequence[str]) -> Iterator[Space]:
    """The models on each target, and seeded layers on one. Nothing is measured yet."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    for model in sorted(MODELS.glob("*.mlir")):
        for target in targets:
            yield Space(model, target, "models", {})
    for group, draw, seeds in CLOCKED_GROUPS if targets == CLOCKED_TARGETS else GROUPS:
        for seed in seeds:
            layer = draw(seed)
            module = FOLDER / f"{layer.name}.mlir"
            module.write_text(layer.print())
            # Each kind of layer comes round every six seeds.
            yield Space(module, targets[seed // 6 % len(targets)], group, {})


class Estimator:
    """Estimates "cycles" or "registers" for every config of some spaces."""

    def __init__(self, quantity: str, spaces: Sequence[Space]) -> None:
        self.folder = tempfile.TemporaryDirectory()
        listing = Path(self.folder.name, "spaces.tsv")
        rows = ["\t".join([str(s.module), s.target, *s.truth]) for s in spaces]
        listing.write_text("\n".join(rows))
        self.process = subprocess.Popen(
            [TOOLS / "pumice-estimate", quantity, listing],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.truth: Vector = np.array([x for s in spaces for x in s.truth.values()])
        self.built_in = self._read()

    def _read(self) -> Vector:
        assert self.process.stdout
        data = self.process.stdout.read(self.truth.nbytes)
        if len(data) < self.truth.nbytes:
            raise SystemExit(f"pumice-estimate ended with status {self.process.wait()}")
        return np.frombuffer(data)

    def __call__(self, constants: Vector) -> Vector:
        assert self.process.stdin
        self.process.stdin.write(
            np.uint64(len(constants)).tobytes() + constants.tobytes()
        )
        self.process.stdin.flush()
        return self._read()


@dataclass
class Table:
    """A `name = {.field = number, ...};` in a file of lib/Schedule."""

    file: str
    name: str

    @property
    def path(self) -> Path:
        return ROOT / "lib" / "Schedule" / self.file

    def _find(self) -> re.Match[str]:
        pattern = rf"{self.name} = {{\n(.*?)}};"
        match = re.search(pattern, self.path.read_text(), re.DOTALL)
        assert match, f"{self.path} has no {self.name}"
        return match

    def read(self) -> Vector:
        return np.array(re.findall(r"= ([\d.]+)", self._find()[1]), np.float64)

    def write(self, constants: Vector) -> None:
        """Each is rounded to three digits."""
        match = self._find()
        numbers = (
            np.format_float_positional(x, 3, fractional=False, trim="-")
            for x in constants
        )
        names = re.findall(r"(\.\w+) =", match[1])
        # The spaces around "=" take room, but no line may break at them.
        fields = ", ".join(map("~=~".join, zip(names, numbers, strict=True)))
        text = textwrap.indent(textwrap.fill(fields, 74).replace("~", " "), "    ")
        before, after = match.string[: match.start(1)], match.string[match.end(1) :]
        self.path.write_text(before + text + after)
