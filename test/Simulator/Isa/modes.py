# The denormal mode, output modifiers and the transcendental instructions.
#
# RUN: %python %s

import harness
import numpy as np


def apply(instructions, values):
    body = f"""
      v_lshlrev_b32 v1, 2, v0
      global_load_dword v2, v1, s[8:9]
      wait_load
      {instructions}
      global_store_dword v1, v2, s[10:11]
    """
    args = [np.array(values, "f4"), harness.Output((len(values),), "float32")]
    code = harness.assemble(body, "gfx1100")
    return harness.run(code, "gfx1100", args, block=len(values)).outputs[0].tolist()


TINY = 2.0**-126
HALVE = "v_mul_f32 v2, 0.5, v2"
assert apply(HALVE, [TINY, 3]) == [TINY / 2, 1.5]
assert apply(f"s_denorm_mode 12\n {HALVE}", [TINY, 3]) == [0, 1.5]
assert apply("s_denorm_mode 12\n v_mul_f32 v2, 4.0, v2", [TINY / 2]) == [0]
assert apply("v_add_f32 v2, v2, 0 mul:4", [3]) == [12]
assert apply("v_add_f32 v2, v2, 0 clamp div:2", [3, 1, -1, np.nan]) == [1, 0.5, 0, 0]

# These flush denormals whatever the mode.
assert apply("v_exp_f32 v2, v2", [3, -1, -127, -np.inf]) == [8, 0.5, 0, 0]
assert apply("v_log_f32 v2, v2", [8, 0.25, TINY / 2]) == [3, -2, -np.inf]
assert apply("v_rcp_f32 v2, v2", [4, 2.0**127, -0.0]) == [0.25, 0, -np.inf]
assert apply("v_rsq_f32 v2, v2", [16, 0]) == [0.25, np.inf]
assert apply("v_sin_f32 v2, v2", [0.25, 1, -2.25]) == [1, 0, -1]
assert apply("v_cos_f32 v2, v2", [0.5, 3]) == [-1, 1]
assert apply("v_fract_f32 v2, v2", [2.25, -1e-20]) == [0.25, 1 - 2.0**-24]
