# Problem lines, the lines of a batch, the numbers of `tune` and `selftest`, and the
# tables that calibration reads are taken at their limits and refused past them.
#
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s

import sys
import unittest
from pathlib import Path

from pumice_tool import INVALID, ROOT, UNSUPPORTED
from wary import attempt, passes, refuses

sys.path.append(str(ROOT / "bench"))
from aiter_kernels.rows import read_table  # noqa: E402

gemm = passes("pumice", "gen", "-m 8".ljust(4096))
refuses(UNSUPPORTED, "over 4096 bytes", "pumice", "gen", "-m 8".ljust(4097))

BATCH, STATUS = ("pumice", "batch"), b"pumice: exit status 0"
LONGEST = "targets".rjust(1 << 20)
for end in ("", "\n"):
    assert passes(*BATCH, text=f"{LONGEST}\n{LONGEST}{end}").count(STATUS) == 2
    said = attempt(*BATCH, text=f"targets\n {LONGEST}{end}")
    said.check(UNSUPPORTED, "line 2 of the batch has over 1 MiB")
    assert said.data.count(STATUS) == 1
with open("/dev/zero") as endless:
    refuses(UNSUPPORTED, "line 1 of the batch has over 1 MiB", *BATCH, stdin=endless)
# A zero would end the word, and so name another file.
for text in ("targets -o kept\0.txt\n", "targets -o kept\n".encode("utf-16")):
    refuses(INVALID, "line 1 of the batch has a zero byte", *BATCH, text=text)
assert not Path("kept").exists()

TUNE = ("pumice", "tune", "-")
assert passes(*TUNE, f"--threads={2**32 - 1}", text=gemm) == passes(*TUNE, text=gemm)
refuses(INVALID, "--threads", *TUNE, f"--threads={2**32}", text=gemm)
SELFTEST = ("pumice", "selftest", "--only=gemm-f16-odd")
passes(*SELFTEST, f"--timeout={2**32 - 1}")
for seconds in (0, 2**32):
    refuses(INVALID, "--timeout", *SELFTEST, f"--timeout={seconds}")

table = Path("table.csv")
table.write_text("a,b\n" + ("1," + "2" * 65533 + "\n") * 255 + "3," + "4" * 65530)
assert table.stat().st_size == 16 << 20 and len(read_table(table)) == 256
table.write_text(table.read_text() + "4")
unittest.TestCase().assertRaisesRegex(ValueError, "over 16 MiB", read_table, table)
table.unlink()
