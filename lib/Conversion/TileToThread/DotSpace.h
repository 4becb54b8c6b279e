// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A dot names no fragments. Which bit of a tile plays which bit of the
// instruction is read off the lanes of its three layouts; the bits that the
// instruction keeps within a lane are then free to take from the registers.

#ifndef PUMICE_LIB_CONVERSION_TILETOTHREAD_DOTSPACE_H
#define PUMICE_LIB_CONVERSION_TILETOTHREAD_DOTSPACE_H

#include "pumice/Dialect/Tile/IR/Tile.h"

namespace pumice::thread {

/// Points in all dimensions of a dot, as elements of `all`.
struct DotSpace {
  TileShape all;
  const LinearLayout &lhs, &rhs, &result;
  /// The position bits of each role.
  Bits rows = 0, columns = 0, contracted = 0;

  explicit DotSpace(tile::DotOp op);

  Bases lift(ArrayRef<Bits> bases, const LinearLayout &layout) const {
    return map_to_vector<8>(
        bases, [&](Bits bit) { return layout.shape.rescale(bit, all); });
  }

  /// The register of `layout` that `point` needs. The tile may be narrower.
  unsigned getRegister(const LinearLayout &layout,
                       ArrayRef<int64_t> point) const {
    SmallVector<int64_t> at;
    for (auto [coordinate, whole, extent] :
         zip(point, all.getExtents(), layout.shape.getExtents()))
      at.push_back(coordinate / (whole / extent));
    return layout.getRegister(layout.shape.getElement(at));
  }

  /// The points that thread 0 holds of `layout`, with the bits `except` and all
  /// dimensions outside `dims` at 0, in the order of its registers.
  SmallVector<SmallVector<int64_t>>
  getPoints(const LinearLayout &layout, VariableSet dims, Bits except) const;

  /// The registers of the fragment that starts at `point`.
  SmallVector<unsigned, 8> getFragment(const LinearLayout &layout,
                                       ArrayRef<int64_t> point,
                                       ArrayRef<Bits> elements) const;

  /// Whether each thread, or each wave, holds the operands of its own results.
  bool holdsOperands(Bases LinearLayout::*level) const;
};

/// The tile bits that one instruction spans within a lane.
struct Fragments {
  const MatrixInstruction *instruction;
  Bases a, b, accumulator;

  static std::optional<Fragments> match(tile::DotOp op, const DotSpace &space,
                                        const Target &target);
};

} // namespace pumice::thread

#endif // PUMICE_LIB_CONVERSION_TILETOTHREAD_DOTSPACE_H
