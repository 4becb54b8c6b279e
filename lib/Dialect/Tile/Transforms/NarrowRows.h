// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_LIB_DIALECT_TILE_TRANSFORMS_NARROWROWS_H
#define PUMICE_LIB_DIALECT_TILE_TRANSFORMS_NARROWROWS_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "pumice/Dialect/Tile/IR/Tile.h"

namespace pumice::tile {

/// If `store` stages the scales of a dot, and a trip takes only a few bytes of
/// each row, replaces it by a pipeline that loads longer runs. The loop is then
/// made anew.
void pipelineNarrowRows(scf::ForOp &loop, LdsStoreOp store);

} // namespace pumice::tile

#endif // PUMICE_LIB_DIALECT_TILE_TRANSFORMS_NARROWROWS_H
