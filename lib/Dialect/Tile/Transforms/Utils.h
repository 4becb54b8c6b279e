// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Questions that several passes ask about tile ops.

#ifndef PUMICE_LIB_DIALECT_TILE_TRANSFORMS_UTILS_H
#define PUMICE_LIB_DIALECT_TILE_TRANSFORMS_UTILS_H

#include "pumice/Dialect/Tile/IR/Tile.h"

namespace pumice::tile {

/// Whether `op` makes a tile from scalars alone, and so can make it in any
/// layout.
bool isGenerator(Operation *op);

inline bool isGlobalRead(Operation *op) {
  return isa_and_nonnull<LoadOp, GatherOp>(op);
}
inline bool isGlobalAccess(Operation *op) {
  return isGlobalRead(op) || isa<StoreOp>(op);
}

/// Whether `op` is a load or a gather of what nothing in the kernel writes.
bool readsConstantMemory(Operation *op);

/// The map by which to judge the layouts of an access. For a gather, it has the
/// elements with different offsets lie far apart.
IndexMap getAccessPattern(Operation *op);

/// The product of the trip counts of the loops around `block`.
int64_t getTripWeight(Block *block);

/// `tile` before any conversions.
Value stripConversions(Value tile);

/// A `tile.convert_layout` of `tile`, unless it has that layout already.
Value convertLayout(OpBuilder &builder, Value tile, const LinearLayout &layout);

/// Changes the type of a tile in place. A constant's value follows.
void setLayout(Value tile, const LinearLayout &layout);

/// The tile that an access reads or writes, global or LDS; else null.
Value getAccessedTile(Operation *op);

} // namespace pumice::tile

#endif // PUMICE_LIB_DIALECT_TILE_TRANSFORMS_UTILS_H
