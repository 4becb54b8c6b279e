// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_LIB_DIALECT_TILE_TRANSFORMS_PINGPONG_H
#define PUMICE_LIB_DIALECT_TILE_TRANSFORMS_PINGPONG_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "pumice/Dialect/Tile/IR/Tile.h"

namespace pumice::tile {

/// Cuts a trip into a phase that multiplies and one that does not.
void insertPhases(scf::ForOp loop);

/// The first op of the phase that `op`, in the body of a loop, belongs to.
Operation *getPhaseStart(Operation *op);

/// Lets half of the waves run `loop` one phase behind the others.
void stagger(scf::ForOp loop);

} // namespace pumice::tile

#endif // PUMICE_LIB_DIALECT_TILE_TRANSFORMS_PINGPONG_H
