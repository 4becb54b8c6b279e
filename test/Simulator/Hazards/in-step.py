# Without hazard checks the waves take turns at each wait, so a race that timing
# hides on hardware stays hidden.
#
# RUN: %python %s

import harness
from harness import Output

# Each wave reads the other's slots, and then clears its own with no barrier.
BODY = """
  v_lshlrev_b32 v1, 2, v0
  v_xor_b32 v2, 256, v1
  v_mov_b32 v4, 0
  ds_write_b32 v1, v0
  wait_lds
  barrier
  ds_read_b32 v3, v2
  wait_lds
  ds_write_b32 v1, v4
  global_store_dword v1, v3, s[10:11]
"""
launch = harness.assemble(BODY, "gfx942"), "gfx942", [4, Output((128,))]

result = harness.attempt(*launch, block=128, lds=512)
assert result.status == 1 and "LDS race" in result.text, result.text

(got,) = harness.run(*launch, ["--no-hazards"], block=128, lds=512).outputs
assert got.tolist() == [item ^ 64 for item in range(128)], got
