// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// HIP passes
//
// The HIP route compiles thread code by way of C++ source.

#ifndef PUMICE_TARGET_HIP_PASSES_TD
#define PUMICE_TARGET_HIP_PASSES_TD

include "mlir/Pass/PassBase.td"

def ThreadToHipBinary : Pass<"thread-to-hip-binary", "::mlir::ModuleOp"> {
  let summary = "Print the kernel as HIP C++, and compile that with clang";
  let description = [{
    Expects the kernel as `tile-to-thread` leaves it, with its `scf` control
    flow, and replaces it by a `tile.binary`. Clang compiles the source to LLVM
    IR, and the code generator of `thread-to-binary` does the rest. An op or
    type that has no equivalent in HIP C++ is refused as unsupported.
  }];
  let dependentDialects = ["::pumice::tile::TileDialect"];
}

#endif // PUMICE_TARGET_HIP_PASSES_TD
