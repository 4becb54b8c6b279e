# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Fit the simulator's time model to times from AMD GPUs, and report its error.

The times are those that a checkout of ROCm/aiter lists for its assembly kernels. Half
of the code objects are fitted to, and the error is that on the other half. This
rewrites the fitted values in lib/Verify/Simulator/Model/Constants.def, and the plot in
docs.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from aiter_kernels.rows import Row, read_rows
from calibration import table
from calibration.fit import fit
from calibration.report import Point, draw_plot, format_table
from calibration.timing import model_rows, split
from measuring import ROOT, build

PLOT = ROOT / "docs" / "time-model.svg"


def model(rows: Sequence[Row], checkout: Path) -> list[Point]:
    stats = model_rows(rows, checkout)
    times = [one["modelled_microseconds"] for one in stats]
    return [Point(*pair) for pair in zip(rows, times, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="the root of a checkout of aiter")
    parser.add_argument(
        "--no-fit", action="store_true", help="report on the constants as they are"
    )
    given = parser.parse_args()
    if not (given.checkout / "hsa").is_dir():
        sys.exit(f"'{given.checkout}' has no folder 'hsa'; give the root of ROCm/aiter")
    checkout = given.checkout.resolve()
    fitted, held_out = split(read_rows(checkout))

    build("pumice")
    if not given.no_fit:
        for chip in table.COLUMNS:
            rows = [row for row in fitted if row.chip == chip]
            table.write_fitted(chip, fit(rows, checkout, table.read_fitted(chip)))
        build("pumice")
    points = model(held_out, checkout)
    print(format_table(points, model(fitted, checkout)))
    PLOT.write_text(draw_plot(points), encoding="utf-8")


if __name__ == "__main__":
    main()
