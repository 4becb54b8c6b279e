// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_TARGET_WAVESIZE_PASSES_TD
#define PUMICE_TARGET_WAVESIZE_PASSES_TD

include "mlir/Pass/PassBase.td"

def CheckWaveSize : Pass<"tile-check-wave-size", "::mlir::func::FuncOp"> {
  let summary = "Check tiles against the target's wave size";
  let description = [{
    Fails at the first op that holds a tile laid out for another number of lanes
    than the target's waves have.

    Afterwards the function has `tile.any_wave_size` if, and only if, none of its
    ops depends on which threads share a wave. Those that do are matrix
    instructions, conversions and reductions that move data between threads,
    atomics, LDS accesses that conflict with no barrier between them, and every
    op that the analysis does not know.
  }];
  let options = [
    Option<"explain", "explain", "bool", "false",
           "Make a remark at the op that ties the kernel to its wave size">,
  ];
}

#endif // PUMICE_TARGET_WAVESIZE_PASSES_TD
