"""Fails if the dialect has an op, or the simulator a family, that no case uses."""

import re
import sys
from pathlib import Path

from pumice_tool import run

root, cases = Path(sys.argv[1]), Path(sys.argv[2]).read_text()

reference = (root / "docs/reference/migraphx-dialect.md").read_text()
ops = set(re.findall(r"^### `migraphx\.(\w+)`", reference, re.MULTILINE))
assert "dot" in ops
missing = ops - set(re.findall(r"= migraphx\.(\w+)", cases))

types = "f32 f16 bf16 f8E4M3FN f8E4M3FNUZ f8E5M2 f8E5M2FNUZ f8E8M0FNU f4E2M1FN".split()
types += [f"{sign}i{bits}" for sign in "su" for bits in (4, 8, 16, 32, 64)]
missing |= {name for name in types if f"x{name}," not in cases}

table = run("pumice", "targets")
family_of = dict(re.findall(r"^(gfx\S+) +(.+?)  .* yes$", table, re.MULTILINE))
used = {family_of[chip] for chip in re.findall(r'rock\.arch = "(.*?)"', cases)}
missing |= set(family_of.values()) - used

sys.exit(f"no case uses {sorted(missing)}" if missing else 0)
