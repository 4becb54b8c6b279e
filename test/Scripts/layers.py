# A fit stops at the first invalid layer, which may be an hour into its samples.
#
# RUN: env PYTHONPATH=%root/bench %python %s > %t
# RUN: pumice-opt %t --split-input-file | FileCheck %s
# CHECK-COUNT-1000: func.func

from fitting import CLOCKED_GROUPS, GROUPS

for _, draw, seeds in GROUPS + CLOCKED_GROUPS:
    for seed in seeds:
        print(draw(seed).print(), "// -----", sep="\n")
