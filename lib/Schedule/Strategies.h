// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The strategies that build a schedule, in the order that they run.

#ifndef PUMICE_LIB_SCHEDULE_STRATEGIES_H
#define PUMICE_LIB_SCHEDULE_STRATEGIES_H

#include "pumice/Schedule/Schedule.h"

namespace pumice {

/// An odd factor of a tile extent multiplies the registers of every layout.
inline constexpr int64_t kMaxOddFactor = 7;

/// What a thread has of a tile that is only reduced, unless a config says.
inline constexpr int64_t kReducedPerThread = 16;

inline int64_t floorPowerOfTwo(int64_t value) {
  return static_cast<int64_t>(
      llvm::bit_floor<uint64_t>(std::max<int64_t>(value, 1)));
}

/// The least extent that covers `extent`, or else the greatest within `budget`.
/// It is `granule`, a power of two, times a power of two and a small odd
/// factor.
int64_t fitTile(int64_t extent, int64_t budget, int64_t granule);

/// Gives each axis its tile, and each contraction its instruction.
class TileChooser {
public:
  TileChooser(Schedule &schedule, Schedule::Extents extents)
      : schedule(schedule), graph(*schedule.graph), config(schedule.config),
        family(schedule.getFamily()),
        isUnlimited(extents == Schedule::Extents::Unlimited) {}

  void run();

  /// Shares `budget` among the axes within `dims`, the inner ones first. Their
  /// tiles multiply to a multiple of `granule`, with padding if need be.
  void distribute(VariableSet dims, int64_t budget, int64_t granule);
  DotPlan chooseDot(const Contraction &contraction, int64_t kBudget) const;
  /// Whether the config asks for an asynchronous instruction, and has the
  /// waves.
  bool wantsAsync() const;
  /// Moves `dim` to an axis of its own, after what is left of its old one.
  void separate(unsigned dim);

  Schedule &schedule;
  const Graph &graph;
  const PerfConfig &config;
  const Family &family;

private:
  int64_t getPowerOfTwoSize(VariableSet dims) const {
    return getPowerOfTwoPart(schedule.getTileSize(dims));
  }
  bool takesSteps() const { return graph.allowsSteps && config.kPerBlockG1; }
  int64_t getLongerSide(const Contraction &contraction) const;
  bool suitsAsync(const Contraction &contraction) const;
  void tileWithoutMatrices();
  void tileMatrices();
  void tileContracted(unsigned index);
  void sliceContracted(const Contraction &contraction, const DotPlan &dot,
                       int64_t granule);
  void tileReduced(const Step &step);
  void limitTiles();
  void chooseSteps();
  void chooseThreadBlock();
  void overlapLastTiles();

  bool isUnlimited;
  /// The dimensions that have their tiles.
  VariableSet chosen = 0;
};

/// Tiles a convolution such that its image is staged as a patch, if the config
/// asks for that and it can be done.
bool tileAsPatch(TileChooser &tiles);

/// Tiles a depthwise convolution such that each thread slides the filter over a
/// block of pixels, if the config asks for that and it can be done.
bool tileAsSlidingWindow(TileChooser &tiles);

/// Builds the tree of loops, and decides which values are kept.
void buildLoops(Schedule &schedule);

/// Shares the loop with the most work among `numSplits` workgroups, or as many
/// as its tiles and the workspace allow.
void splitLoop(Schedule &schedule);

/// The loop that producers could feed, if the config asks for them.
std::optional<Roles> findRoles(const Schedule &schedule);

/// Whether a workgroup with roles may go on from one tile to another.
bool takesTurns(const Schedule &schedule);

/// Gives each dot of the tree its wave tile.
void shareAmongWaves(Schedule &schedule);

/// Drops the roles if the producers have nothing to copy, and otherwise decides
/// how many workgroups there are.
void settleRoles(Schedule &schedule);

} // namespace pumice

#endif // PUMICE_LIB_SCHEDULE_STRATEGIES_H
