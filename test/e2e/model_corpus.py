# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# RUN: %python %s %t
"""Full-size layers compile to code that stays in registers."""

import re

from harness import CORPUS, MAIN_TARGETS, build, case, emit, list_targets, main
from pumice_tool import run


@case
def none_spills_on_any_target():
    modules, targets = sorted((CORPUS / "models").glob("*.mlir")), list_targets()
    assert len(modules) >= 16 and len(targets) >= 18
    spilled = []
    for path in modules:
        for target in targets:
            build(path, target)
            notes = run("llvm-readelf", "--notes", "kernel.hsaco")
            pattern = r"\.([sv]gpr_spill_count|private_segment_fixed_size): +(\d+)"
            counts = dict(re.findall(pattern, notes))
            assert len(counts) == 3, notes
            if set(counts.values()) != {"0"}:
                spilled.append(f"{path.name} on {target}: {counts}")
    assert not spilled, "\n".join(spilled)


@case
def gemm_and_convolution_use_matrix_instructions_and_wide_loads():
    for name in ["conv_groupnorm_stats", "gemm_f16", "conv3x3_nhwc_relu"]:
        for target in MAIN_TARGETS:
            assembly = emit(CORPUS / "models" / f"{name}.mlir", "asm", target)
            assert re.search("v_mfma_|v_wmma_", assembly), (name, target)
            assert re.search("buffer_load_(dwordx4|b128)", assembly), (name, target)


main()
