// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The loop structure of a kernel, as a value. It comes of a graph and a config,
// and builds no IR. Tiling emits it, and the estimates of LDS, registers and
// time are read off it. This is a layer norm of rows too long for one tile:
//
//     grid over b: 64 tiles of 1
//       loop over r: 8 tiles of 4096
//         sum
//         moments
//       loop over r: 8 tiles of 4096
//         store
//
// A value that several loops need is in registers if it has one tile, or else
// kept in LDS if it is costly and fits, or else computed again. The last is
// always possible, so every graph has a schedule.

#ifndef PUMICE_SCHEDULE_SCHEDULE_H
#define PUMICE_SCHEDULE_SCHEDULE_H

#include "pumice/Schedule/Graph.h"
#include "pumice/Schedule/Machine.h"
#include "pumice/Schedule/WaveTile.h"

namespace pumice {

/// Layouts share out this part of an extent, and repeat for the odd rest.
inline int64_t getPowerOfTwoPart(int64_t extent) { return extent & -extent; }

/// A grid or a loop has fewer tiles than this, so that i32 can count them.
inline constexpr int64_t kMaxTiles = int64_t(1) << 30;

/// Dimensions that are merged and cut into tiles. Position
/// `(tile number * slices + s) * tile + t` is element (s, t) of a tile.
struct Axis {
  DimGroup group;
  int64_t tile = 1;
  /// Split-K within a workgroup: how many runs of `tile` are summed side by
  /// side, by waves or lanes that would otherwise be idle.
  int64_t slices = 1;
  /// A ragged last tile starts early enough to end with the axis. Its loads
  /// then need no mask, which would break up their vectors.
  bool overlaps = false;
  /// For a dot with no instruction, how much of the tile one thread has.
  int64_t perThread = 1;

  int64_t getStep() const { return tile * slices; }
  /// Typical, and at most.
  int64_t getNumTiles() const {
    return llvm::divideCeilSigned(group.extent, getStep());
  }
  int64_t getMaxTiles() const {
    return std::min(llvm::divideCeilSigned(group.maxExtent, getStep()),
                    std::max(getNumTiles(), kMaxTiles));
  }
};

/// How one contraction is multiplied.
struct DotPlan {
  /// Null for plain multiply-adds.
  const MatrixInstruction *instruction = nullptr;
  /// What the operands are widened to, if the target lacks their own types.
  Type lhsType, rhsType;
  /// If more than 1, what the producer gives goes to LDS, and a loop of this
  /// many trips multiplies it piece by piece. That lets the producer's tile be
  /// long and the result wide, with no wave owning whole rows of either.
  int64_t steps = 1;
  /// Each f32 operand is cut into a high and a low bf16, and three of their
  /// four products are added up.
  bool isInParts = false;

  /// For tiles of which the longer side has `rows`, and the contracted one `k`.
  static DotPlan get(const Family &family, Type lhs, Type rhs, int64_t rows,
                     int64_t k, int64_t preferredRows = 0);

  bool isAsync() const { return instruction && instruction->isAsync(); }

  /// What so many elements of its operands take in LDS.
  int64_t getOperandBytes(int64_t elements) const {
    return elements * rhsType.getIntOrFloatBitWidth() / 8;
  }
};

/// The part of an image that all windows of a tile cover. A config asks for one
/// by a `kPerBlock` that is a multiple of the taps.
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

/// What a loop carries from trip to trip, for one reduction.
struct Reducer {
  ReducerKind kind;
  const Step *step;
};

/// A value that a loop of its own writes to LDS, for later loops to read.
struct KeptValue {
  const Step *step;
  /// The dimensions along which all of its tiles are kept, and not just one.
  VariableSet dims;
  /// For each axis, in elements.
  SmallVector<int64_t> strides;
  int64_t size;
  /// The loop that writes it, and the grid's child that reads it last.
  unsigned writer, lastReader;

  int64_t getBytes() const;
};

/// A node of the tree. The root stands for the grid, and runs once.
struct Loop {
  unsigned parent = 0, nesting = 0;
  /// What it goes along, and the part of that which has several tiles.
  VariableSet dims = 0, tiledDims = 0;
  /// Its innermost axis has tiles of this many times the usual extent.
  int64_t widening = 1;
  /// Its tiles, how many workgroups share them, and the most trips of one.
  int64_t tiles = 1, splits = 1, trips = 1;
  /// Its trips, times those of the loops around it.
  double executions = 1;

  /// Indices of loops, in the order that they run.
  SmallVector<unsigned, 2> children = {};
  /// In the order that they finish.
  SmallVector<Reducer, 1> reducers = {};
  /// All that a trip computes, its stores and the reducers' updates included.
  SmallVector<const Step *, 4> steps = {};
  bool readsKeptValues = false;
  /// Half of the waves multiply while the others do the rest of a trip.
  bool isPingPong = false;
  /// Its tiles are counted at launch. The numbers above are then typical.
  bool isDynamic = false;

  /// Otherwise it has just one trip, and its code needs no loop.
  bool repeats() const { return trips > 1 || isDynamic; }
};

/// How the workgroups that share a loop put their reducers' states together.
/// Each leaves its own in the workspace. The last of a group to arrive merges
/// the group's, in a fixed order, and goes on as a member of the next level.
/// After the last level it runs the rest of the kernel.
struct Merge {
  /// The distance between counters, so that no two share a line of 64 bytes.
  static constexpr int64_t kCounterStride = 16;

  struct Level {
    /// The states that meet for each tile, and the most in one group.
    int64_t states, fanIn;
    /// How many of them are loaded at once.
    int64_t stack;

    int64_t getNumGroups() const {
      return llvm::divideCeilSigned(states, fanIn);
    }
  };

  unsigned loop;
  /// How many tiles of the grid are split. They are its last.
  int64_t tiles;
  /// Of all states of one workgroup.
  int64_t stateBytes;
  SmallVector<Level, 2> levels = {};
  int64_t workspaceBytes = 0;
};

/// Waves of their own, the producers, copy the operands of one loop to LDS.
/// They run ahead of the others by as many trips as those have buffers.
struct Roles {
  unsigned loop;
  int64_t buffers;
  /// Whether some operand is no box, so that lanes copy it.
  bool lanesCopy = false;
  /// The workgroups that share a compute unit.
  int64_t residents = 1;
  /// If the grid has more tiles than this, each workgroup takes several in
  /// turn; 0 if none does.
  int64_t maxGrid = 0;
};

struct Schedule {
  const Graph *graph;
  const Machine *machine;
  PerfConfig config;

  /// The parallel axes, then the others; each outermost first.
  SmallVector<Axis> axes = {};
  /// One for each of the graph's contractions.
  SmallVector<DotPlan, 2> dots = {};
  std::optional<Patch> patch = std::nullopt;
  /// Windows that lie whole in a trip, so that a thread loads each pixel once
  /// for all its results.
  ArrayRef<Window> slidingWindows = {};
  /// Whether `Axis::perThread` says how threads share the leading dot.
  bool hasThreadBlock = false;

  /// The dimensions whose tiles go to different workgroups.
  VariableSet gridDims = 0;
  /// How many workgroups share a loop.
  int64_t splits = 1;
  /// Those either add to the outputs atomically, or merge their states.
  const Accumulation *accumulation = nullptr;
  std::optional<Merge> merge = std::nullopt;

  /// The root comes first. Of two siblings, the greater index runs earlier.
  SmallVector<Loop, 3> loops = {};
  SmallVector<KeptValue, 0> kept = {};
  /// One for each reducer that has a dot, the producers first.
  SmallVector<WaveTile, 2> waveTiles = {};
  std::optional<Roles> roles = std::nullopt;
  /// Set if the tree was left unfinished, as it had grown past all reason.
  bool isTooLarge = false;

  enum class Extents : uint8_t {
    /// Tiles are no larger than the tensors need.
    Actual,
    /// They are as large as the config says.
    Unlimited,
  };

  /// The schedule points to the graph and the machine.
  static Schedule get(const Graph &graph, const Machine &machine,
                      const PerfConfig &config,
                      Extents extents = Extents::Actual);

  const Family &getFamily() const { return machine->target->family; }
  int64_t getNumThreads() const {
    return config.numWaves * getFamily().waveSize;
  }
  /// The tiles of the grid that one workgroup has to itself, ahead of a split.
  int64_t getNumWholeTiles() const {
    return merge ? getNumTiles(gridDims) - merge->tiles : 0;
  }
  /// Whether some launch has any. If the grid is dynamic, its last tiles are
  /// split for as many as the workspace holds.
  bool mayHaveWholeTiles(const Merge &plan) const {
    return plan.tiles < getMaxTiles(gridDims);
  }
  int64_t getGridSize() const {
    return getNumTiles(gridDims) * splits - getNumWholeTiles() * (splits - 1);
  }

  /// Products over the axes within `dims`.
  int64_t getTileSize(VariableSet dims) const;
  int64_t getNumTiles(VariableSet dims) const;
  int64_t getMaxTiles(VariableSet dims) const;
  /// The tile of a value in `loop`, which may have widened it.
  int64_t getTileSize(VariableSet dims, const Loop &loop) const;
  /// The index of the axis that has dimension `dim`.
  unsigned findAxis(unsigned dim) const;
  /// The index of the axis that `loop` would widen.
  unsigned getInnermostAxis(const Loop &loop) const;

  /// The tile of each axis in one step of a contraction.
  SmallVector<int64_t> getStepTiles(unsigned contraction) const;

  /// How many tiles of the leading contraction's result a workgroup has.
  double getNumRounds() const;
  /// How often a workgroup computes each tile of `step`, a reduction.
  double getRepeats(const Step &step) const;

  /// The most bytes of LDS that are in use at once.
  int64_t getLdsBytes() const;

  /// Prints the tree, and what is read off it.
  void print(raw_ostream &os) const;
};

} // namespace pumice

#endif // PUMICE_SCHEDULE_SCHEDULE_H
