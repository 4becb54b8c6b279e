// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A tile as a copy engine sees it: a box in a strided array, with zeros where
// the box sticks out. This map, of a tile of 128 x 64 from 100 rows,
//
//     (128, 64)[4] -> d0 * 256 + d1 + s0 * 64  where d0 in [0, 99]
//
// is a box of 64 x 128 x 1 at (0, 0, s0) in an array of 64 x 100 x 4, whose
// strides are 1, 256 and 64. Each bound on a dimension becomes the edges of a
// side. A last side takes whatever else moves the whole tile.

#ifndef PUMICE_ALGEBRA_BOX_H
#define PUMICE_ALGEBRA_BOX_H

#include "pumice/Algebra/IndexMap.h"
#include "pumice/Algebra/LinearLayout.h"

namespace pumice {

struct Box {
  static constexpr size_t kMostSides = 5;
  static constexpr int64_t kMostSize = 256;

  struct Side {
    /// Of the array, in elements.
    Length extent, stride;
    int64_t size;
    /// In the symbols of the map.
    IndexExpr origin;
  };

  /// One copy. A tile takes several if it has several panels, or many rows.
  struct Piece {
    /// What it adds to the origin of each side.
    llvm::SmallVector<int64_t, kMostSides> shifts;
    /// Where it starts in the buffer, in bytes.
    int64_t offset;
  };

  /// The first is a row of a panel.
  llvm::SmallVector<Side, kMostSides> sides;
  /// The index of the array's first element. It is never negative, as an H200
  /// faults on a start that is not mapped, even if no box covers it.
  int64_t base = 0;
  /// Where this fails, the origin of the last side must be -1.
  Validity validity;
  llvm::SmallVector<Piece, 2> pieces;

  /// For a tile whose elements go to LDS in their order, under `swizzle`. None
  /// unless that makes panels, and rows are aligned to 16 bytes.
  static std::optional<Box> match(const IndexMap &map,
                                  llvm::ArrayRef<Bits> swizzle,
                                  unsigned elementBits);
};

} // namespace pumice

#endif // PUMICE_ALGEBRA_BOX_H
