// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The one LDS planner. The compiler, the choice of a config and the question
// whether a kernel fits all ask it, so they cannot disagree.

#ifndef PUMICE_DIALECT_TILE_TRANSFORMS_LDSPLAN_H
#define PUMICE_DIALECT_TILE_TRANSFORMS_LDSPLAN_H

#include "pumice/Dialect/Tile/IR/Tile.h"

namespace pumice::tile {

struct LdsPlan {
  struct Buffer {
    LdsAllocOp alloc;
    int64_t offset, bytes;
    /// The span in which it is live, in a numbering of the kernel's ops.
    unsigned first, last;
  };

  SmallVector<Buffer> buffers;
  int64_t bytes = 0;

  static LdsPlan get(func::FuncOp kernel);
};

} // namespace pumice::tile

#endif // PUMICE_DIALECT_TILE_TRANSFORMS_LDSPLAN_H
