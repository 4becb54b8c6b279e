// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Questions that several passes ask about tile ops.

#ifndef PUMICE_LIB_DIALECT_TILE_TRANSFORMS_UTILS_H
#define PUMICE_LIB_DIALECT_TILE_TRANSFORMS_UTILS_H

#include "pumice/Dialect/Tile/IR/Tile.h"

namespace pumice::tile {

/// A tile that is made from scalars alone, and so in any layout for the asking.
bool isGenerator(Operation *op);

/// Whether nothing in the kernel writes what `load` reads.
bool readsConstantMemory(LoadOp load);

/// The product of the trip counts of the loops around `block`.
int64_t getTripWeight(Block *block);

/// `tile` before any conversions.
Value stripConversions(Value tile);

/// A `tile.convert_layout` of `tile`, unless it has that layout already.
Value convertLayout(OpBuilder &builder, Value tile, const LinearLayout &layout);

/// Changes the type of a tile in place. A constant's value follows.
void setLayout(Value tile, const LinearLayout &layout);

/// The tile that a load reads or a store writes, global or LDS; else null.
Value getAccessedTile(Operation *op);

} // namespace pumice::tile

#endif // PUMICE_LIB_DIALECT_TILE_TRANSFORMS_UTILS_H
