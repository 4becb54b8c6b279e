// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Wave-size passes
//
// A kernel gives wrong results if it runs with another wave size than it was
// compiled for, unless it does not depend on that size.

#ifndef PUMICE_TARGET_WAVESIZE_PASSES_TD
#define PUMICE_TARGET_WAVESIZE_PASSES_TD

include "mlir/Pass/PassBase.td"

def CheckWaveSize : Pass<"tile-check-wave-size", "::mlir::func::FuncOp"> {
  let summary = "Check tiles against the target's wave size";
  let description = [{
    Fails at the first op with a tile whose layout has a different number of
    lanes from the target's waves.

    Otherwise it marks the function `tile.any_wave_size` if, and only if, no op
    depends on which threads share a wave. These ops do depend on it: matrix
    instructions, conversions and reductions that move data between threads,
    atomics, conflicting LDS accesses with no barrier between them, and any op
    that the analysis does not know.
  }];
  let options = [
    Option<"explain", "explain", "bool", "false",
           "Make a remark at the op that ties the kernel to its wave size">,
  ];
}

#endif // PUMICE_TARGET_WAVESIZE_PASSES_TD
