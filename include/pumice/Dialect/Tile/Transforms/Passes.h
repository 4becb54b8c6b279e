// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes within the `tile` stage.

#ifndef PUMICE_DIALECT_TILE_TRANSFORMS_PASSES_H
#define PUMICE_DIALECT_TILE_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"
#include "pumice/Dialect/Tile/IR/Tile.h"
#include "pumice/Dialect/Tile/Transforms/LayoutPolicy.h"

namespace pumice::tile {
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "pumice/Dialect/Tile/Transforms/Passes.h.inc"
} // namespace pumice::tile

#endif // PUMICE_DIALECT_TILE_TRANSFORMS_PASSES_H
