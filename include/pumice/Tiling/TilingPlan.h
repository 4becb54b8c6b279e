// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A problem and a config, resolved into tile extents. Making a plan builds no
// IR, so it is cheap enough to do for every candidate config.

#ifndef PUMICE_TILING_TILINGPLAN_H
#define PUMICE_TILING_TILINGPLAN_H

#include "pumice/Dialect/Rock/IR/PerfConfig.h"
#include "pumice/Tiling/Problem.h"

namespace pumice {

/// Layouts share out this part of an extent, and repeat for the odd rest.
inline int64_t getPowerOfTwoPart(int64_t extent) { return extent & -extent; }

/// Dimensions that are merged and cut into tiles. Position
/// `(tile number * spread + s) * tile + t` is element (s, t) of a tile.
struct Axis {
  DimGroup group;
  int64_t tile = 1;
  /// Of a contracted axis: how many runs of `tile` are summed side by side, by
  /// waves or lanes that would otherwise be idle, and combined at the end.
  int64_t spread = 1;

  int64_t getStep() const { return tile * spread; }
  int64_t getNumTiles() const {
    return llvm::divideCeilSigned(group.extent, getStep());
  }
};

/// How one contraction is multiplied.
struct DotPlan {
  /// Null for plain multiply-adds.
  const MatrixInstruction *instruction = nullptr;
  /// What the operands are widened to, if the target lacks their own types.
  Type lhsType, rhsType;
};

/// The part of an image that all windows of a tile cover. A config asks for one
/// by a depth that is a multiple of the taps.
struct Patch {
  /// The pixels that a thread loads at once from a contiguous row.
  static constexpr int64_t kRun = 4;
  /// The pixels that the lanes of one read take from a plane.
  static constexpr int64_t kReaders = 16;

  struct Side {
    /// Indices of axes. Without a window, the side is just a tile of its axis.
    unsigned axis, tapAxis = 0;
    const Window *window = nullptr;
    /// Its pixels, and how many come before the first window, for alignment.
    int64_t extent = 1, lead = 0;
  };

  /// Outermost first.
  SmallVector<Side, 4> sides;
  /// With padding, so that all threads load as much.
  int64_t numPixels = 0;
  /// The channels that a lane reads at once.
  int64_t vector = 1;

  /// In LDS a patch is planes of pixels, each with one vector of channels. A
  /// stride along the rows deals their pixels to `phases` planes, so that the
  /// lanes of a read are neighbours all the same.
  int64_t phases = 1;
  /// The elements that each bit of a vector's number adds to its index, and
  /// that an odd row adds if those have planes of their own. A thread that
  /// loads along a row writes several pixels, and these strides are padded such
  /// that other planes use the banks in between.
  SmallVector<int64_t, 4> planeStrides;
  int64_t oddRowStride = 0;
  bool isPadded = false;
  /// How many lanes still meet in one bank.
  int64_t writersPerBank = 1;
};

struct TilingPlan {
  const Problem *problem;
  PerfConfig config;

  /// The parallel axes, then the contracted ones; each outermost first.
  SmallVector<Axis> axes;
  /// One for each of the problem's contractions.
  SmallVector<DotPlan> dots;
  std::optional<Patch> patch = std::nullopt;

  /// The dimensions whose tiles go to different workgroups; loops take the
  /// rest.
  VariableSet gridDims = 0;
  /// How many workgroups share the depth of the main contraction.
  int64_t depthShares = 1;
  /// Null unless workgroups add to the outputs atomically.
  const LinearChain *accumulation = nullptr;

  static TilingPlan get(const Problem &problem, const Machine &machine,
                        const PerfConfig &config);

  /// Products over the axes within `dims`.
  int64_t getTileSize(VariableSet dims) const;
  int64_t getNumTiles(VariableSet dims) const;

  int64_t getGridSize() const { return getNumTiles(gridDims) * depthShares; }
};

} // namespace pumice

#endif // PUMICE_TILING_TILINGPLAN_H
