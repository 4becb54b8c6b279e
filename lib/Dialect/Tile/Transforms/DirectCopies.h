// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Which tiles can go from global memory to LDS without passing registers.

#ifndef PUMICE_LIB_DIALECT_TILE_TRANSFORMS_DIRECTCOPIES_H
#define PUMICE_LIB_DIALECT_TILE_TRANSFORMS_DIRECTCOPIES_H

#include "pumice/Dialect/Tile/IR/Tile.h"

namespace pumice::tile {

/// The layout in which a `tile.copy` can do the work of `store` and of the load
/// that it stores. If there is one, the buffer gets a swizzle that suits it and
/// has the same banks.
std::optional<LinearLayout> prepareDirectCopy(LdsStoreOp store,
                                              const Workgroup &workgroup);

} // namespace pumice::tile

#endif // PUMICE_LIB_DIALECT_TILE_TRANSFORMS_DIRECTCOPIES_H
