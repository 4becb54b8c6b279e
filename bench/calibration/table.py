# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Read and rewrite the fitted values in the simulator's table of constants."""

import re
from collections.abc import Iterator

from measuring import ROOT

from .timing import Constants

TABLE = ROOT / "lib" / "Simulator" / "Model" / "Constants.def"
# A row's cells are its name and its values.
COLUMNS = {"gfx942": 3, "gfx950": 4}


def find_fitted(text: str, chip: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Each fitted constant's name, and its cell with the spaces after it."""
    for row in re.finditer(r"^CONSTANT\((.*)\)$", text, re.MULTILINE):
        cells = list(re.compile(r"([^,]+), *").finditer(text, *row.span(1)))
        if cells[COLUMNS[chip]][1].startswith("FIT("):
            yield cells[0][1], cells[COLUMNS[chip]]


def read_fitted(chip: str) -> dict[str, float]:
    cells = find_fitted(TABLE.read_text(), chip)
    return {name: float(cell[1][len("FIT(") : -1]) for name, cell in cells}


def write_fitted(chip: str, values: Constants) -> None:
    text = TABLE.read_text()
    for name, cell in reversed(list(find_fitted(text, chip))):
        written = f"FIT({values[name]:g}), ".ljust(len(cell[0]))
        text = text[: cell.start()] + written + text[cell.end() :]
    TABLE.write_text(text)
