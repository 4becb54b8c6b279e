// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The layouts that accesses and dots would choose for themselves.

#ifndef PUMICE_LIB_DIALECT_TILE_TRANSFORMS_ANCHORLAYOUTS_H
#define PUMICE_LIB_DIALECT_TILE_TRANSFORMS_ANCHORLAYOUTS_H

#include "pumice/Dialect/Tile/IR/Tile.h"

namespace pumice::tile {

/// The position bits of the map's shape, from the least stride to the greatest.
/// Those that do not move the index come last.
Bases sortBitsByStride(const IndexMap &map);

/// How many of the leading `bits` it takes, with the repeats that a thread
/// holds anyway, to make a run of whole 128-bit vectors.
unsigned countContiguousBits(const IndexMap &map, ArrayRef<Bits> bits,
                             unsigned elementBits);

/// A layout that accesses global memory in few, wide and dense requests. If the
/// tile goes on to LDS, `wanted` is the vector that it is read back in.
LinearLayout getCoalescedLayout(const IndexMap &map, unsigned elementBits,
                                ArrayRef<Bits> wanted,
                                const Workgroup &workgroup);

/// How the result of a dot is used.
struct DotUse {
  /// The result's position bits, those best kept side by side first.
  Bases order;
  /// How many of them fill 128 bits.
  unsigned vectorBits = 2;
  /// In a chain of dots: the dimensions that each wave should own whole rows
  /// of.
  VariableSet rows = 0;
  /// The instruction's rows must be the tile's, in order, whatever that leaves
  /// of the result's vector.
  bool keepsRowOrder = false;
  /// For an operand that is loaded across K: the result's bits along which its
  /// elements are neighbours, and how many of those make a load worthwhile.
  struct Run {
    Bases bits;
    size_t least = 1;
  };
  std::array<Run, 2> runs = {};
  /// The bits that are summed before the result is stored.
  Bits reduced = 0;
};

struct DotLayouts {
  LinearLayout lhs, rhs, result;
  /// If set, `lhs` is for the dot's right operand, and the reverse.
  bool swapsOperands = false;
  /// How many leading register bits of an operand are one vector along K.
  unsigned runBitsAlongK = 0;
  /// Whether a lane can load its part of `lhs` by rows that run across K.
  bool holdsRuns = false;
};

/// Fails if the tiles are too small for the dot's instruction.
FailureOr<DotLayouts> getDotLayouts(DotOp dot,
                                    const MatrixInstruction *instruction,
                                    const DotUse &use,
                                    const Workgroup &workgroup);

} // namespace pumice::tile

#endif // PUMICE_LIB_DIALECT_TILE_TRANSFORMS_ANCHORLAYOUTS_H
