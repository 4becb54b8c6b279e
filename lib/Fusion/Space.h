// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The dimensions that fused ops share.
//
// Each axis that fusion enumerates is one dimension at first. Where a view
// divides it, as a grouped convolution does its filters, the axis is split in
// two and planning starts over. The division then cancels, and the group is a
// dimension of its own.

#ifndef PUMICE_LIB_FUSION_SPACE_H
#define PUMICE_LIB_FUSION_SPACE_H

#include "pumice/Dialect/Rock/IR/Rock.h"

#include <map>

namespace pumice::fusion {

/// An element of a tensor, as a function of the dimensions. It matters only
/// where `validity` holds, and elsewhere the coordinates may be out of range.
struct Element {
  Value value;
  Coordinates coordinates;
  Validity validity;

  bool operator==(const Element &) const = default;
};

/// A limit on size that a plan has passed.
struct Refusal {
  Location loc;
  std::string reason;
};

/// An axis of an op's first operand, or without an op one of the root.
using AxisId = std::pair<Operation *, unsigned>;

/// What one attempt at a plan passes on to the next.
struct SpaceOptions {
  /// The extents of the dimensions of each axis that was split.
  std::map<AxisId, Lengths> splits;
  bool maySplit = true;
  /// Set once the dimensions have run out: the longest static axis that is
  /// reduced. Reductions then take any dimension that is free, padded if need
  /// be.
  int64_t longestReduced = 0;
};

class Space {
public:
  explicit Space(SpaceOptions &options) : options(options) {}

  /// The position along a new axis of the root.
  IndexExpr addRootAxis(unsigned axis, const Length &extent, Location loc);

  /// The position along an axis that `id.first` reduces, in dimensions outside
  /// `busy`. Its range may pass `extent`. Contractions at one `nesting`, the
  /// number of others that they feed, share dimensions and so their loop.
  IndexExpr getReducedAxis(AxisId id, const Length &extent, unsigned nesting,
                           VariableSet busy);

  /// Asks for a split of one of `dims`, if `expr` divides it.
  void lookForSplit(const IndexExpr &expr, VariableSet dims);
  /// Refuses coordinates that have grown too long.
  void checkLength(ArrayRef<IndexExpr> coordinates, Location loc);
  void refuse(Location loc, const Twine &reason);

  /// Whether this attempt is over.
  bool mustStop() const { return split || refusal; }
  /// Changes the options, if another attempt could do better.
  bool prepareRetry(int64_t longestReduced);

  const Lengths &getExtents() const { return extents; }
  VariableSet getDims() const { return firstVariables(extents.size()); }
  VariableSet getRootDims() const { return rootDims; }
  const std::optional<Refusal> &getRefusal() const { return refusal; }

private:
  struct Axis {
    AxisId id;
    Length extent;
    IndexExpr position;
    unsigned nesting;
  };

  IndexExpr addAxis(AxisId id, const Length &extent, unsigned nesting,
                    Location loc);

  SpaceOptions &options;
  Lengths extents;
  VariableSet rootDims = 0;
  SmallVector<Axis> axes;
  /// A dimension, and the base below which its digits should be another.
  std::optional<std::pair<unsigned, Length>> split;
  std::optional<Refusal> refusal;
  bool isFull = false;
};

/// How many values `expr` takes, if it numbers the points of its dimensions
/// from 0 up, each once.
std::optional<Length> getDenseExtent(const IndexExpr &expr);

} // namespace pumice::fusion

#endif // PUMICE_LIB_FUSION_SPACE_H
