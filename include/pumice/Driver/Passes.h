// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes that take a client's options and settle a config.

#ifndef PUMICE_DRIVER_PASSES_H
#define PUMICE_DRIVER_PASSES_H

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "pumice/Dialect/Tile/IR/Tile.h"

namespace pumice {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "pumice/Driver/Passes.h.inc"

/// Prints the config of a fused kernel, and the schedule that comes of it.
LogicalResult printSchedule(func::FuncOp function, raw_ostream &os);

/// What `rock-forbid-workspace` does.
LogicalResult forbidWorkspace(ModuleOp module);

/// Why `rock-set-options` would refuse `options`.
llvm::Error checkOptions(const SetOptionsOptions &options);

} // namespace pumice

#endif // PUMICE_DRIVER_PASSES_H
