// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The choice of a config, and the passes whose outcome it must foresee.

#ifndef PUMICE_TUNING_PASSES_H
#define PUMICE_TUNING_PASSES_H

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "pumice/Dialect/Tile/IR/Tile.h"
#include "pumice/Dialect/Tile/Transforms/LayoutPolicy.h"

namespace pumice {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "pumice/Tuning/Passes.h.inc"

/// Adds the function passes from a `rock` kernel with a config to tiles whose
/// LDS buffers are known, but not yet placed.
void addTilingPasses(OpPassManager &passes, const SelectConfigOptions &options);

/// Why `rock-set-options` would refuse `options`.
llvm::Error checkOptions(const SetOptionsOptions &options);

} // namespace pumice

#endif // PUMICE_TUNING_PASSES_H
