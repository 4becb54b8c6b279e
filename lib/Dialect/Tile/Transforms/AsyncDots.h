// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a dot with an asynchronous instruction needs around it.

#ifndef PUMICE_LIB_DIALECT_TILE_TRANSFORMS_ASYNCDOTS_H
#define PUMICE_LIB_DIALECT_TILE_TRANSFORMS_ASYNCDOTS_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "pumice/Dialect/Tile/IR/Tile.h"

namespace pumice::tile {

/// Gives each such dot of `kernel` its operands in LDS, and awaits it.
void stageAsyncDots(func::FuncOp kernel, const Workgroup &workgroup);

/// Lets the last dots of a trip run on into the next, where that is safe. The
/// stages that they read are released a trip later.
void deferAwaits(scf::ForOp loop);

} // namespace pumice::tile

#endif // PUMICE_LIB_DIALECT_TILE_TRANSFORMS_ASYNCDOTS_H
