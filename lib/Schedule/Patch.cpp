// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Tiles a convolution such that the part of the image that a tile's windows
// cover is staged once, and each tap reads a shifted view of it.

#include "Strategies.h"

#include "pumice/Algebra/Panels.h"

#include <numeric>

using namespace pumice;

/// The most that a lane writes to LDS at once.
static constexpr int64_t kWriteBits = 128;

namespace {
/// The bits that number a patch's vectors of channels.
struct PlaneBits {
  /// The lowest ones must leave the bank as it is, and the next ones are
  /// padded.
  unsigned all = 0, aligned = 0, padded = 0;
  /// How many more the writers need in order to reach all banks.
  unsigned missing = 0;
};

class PatchPlanner {
public:
  explicit PatchPlanner(TileChooser &tiles)
      : tiles(tiles), schedule(tiles.schedule), graph(tiles.graph),
        target(*schedule.machine->target) {}

  bool run();

private:
  bool isAsync() const { return schedule.dots[0].isAsync(); }
  PlaneBits countPlaneBits(const Patch &patch) const;
  bool suitsInstruction(ArrayRef<int64_t> sizes) const;
  void shapePatch(Patch &patch);
  void arrangePlanes(Patch &patch) const;

  TileChooser &tiles;
  Schedule &schedule;
  const Graph &graph;
  const Target &target;
};
} // namespace

PlaneBits PatchPlanner::countPlaneBits(const Patch &patch) const {
  const MatrixInstruction &instruction = *schedule.dots[0].instruction;
  int64_t vectorBits = patch.vector * getBitWidth(instruction.a);
  PlaneBits bits{llvm::Log2_64(schedule.axes.back().tile / patch.vector)};
  if (!patch.sides.back().window->isContiguous)
    return bits;
  // The planes that one group of lanes reads must start in the same bank.
  // Where lanes share a read, each addresses a row and none a plane.
  unsigned group = 0;
  for (unsigned lanes : target.getLdsLaneGroup(vectorBits / 8, false))
    group |= target.family.operandRunBits == 128 ? lanes : 0;
  for (auto [lane, role] : enumerate(instruction.form->a.getLaneBits()))
    bits.aligned += role.axis == 'k' && (group >> lane & 1);

  unsigned gaps = llvm::Log2_64(std::max<int64_t>(
      Patch::kRun / patch.phases * vectorBits / kWriteBits, 1));
  bits.padded = std::min(gaps, bits.all - std::min(bits.aligned, bits.all));
  bits.missing = gaps - bits.padded;
  return bits;
}

/// An asynchronous instruction takes its columns in runs of neighbouring
/// pixels, which must be evenly spaced: in one row, or each in the next.
bool PatchPlanner::suitsInstruction(ArrayRef<int64_t> sizes) const {
  if (!isAsync())
    return true;
  int64_t columns = schedule.dots[0].instruction->getColumns();
  return sizes.back() % columns == 0 ||
         (sizes.back() % Panels::kGroupRows == 0 &&
          any_of(sizes.drop_back(), [&](int64_t size) {
            return size % (columns / Panels::kGroupRows) == 0;
          }));
}

/// Shares the tile's rows among the sides, for the least work in all: padded
/// tiles and their halos.
void PatchPlanner::shapePatch(Patch &patch) {
  constexpr int64_t kLinePixels = 32;
  auto getExtent = [&](const Patch::Side &side, int64_t tile) {
    const Window *window = side.window;
    if (!window)
      return tile;
    int64_t extent = side.lead + (tile - 1) * window->stride +
                     (graph.extents[window->tap] - 1) * window->dilation + 1;
    int64_t granule = window->isContiguous           ? Patch::kRun
                      : &side == &patch.sides.back() ? patch.phases
                                                     : 1;
    // Where the lanes of a read span rows, each row starts in the banks that
    // the one before has left.
    int64_t inRow = getPowerOfTwoPart(tile);
    if (&side == &patch.sides.back() && inRow < Patch::kReaders && !isAsync() &&
        inRow >= granule && window->stride == 1)
      return extent + llvm::mod(inRow - extent, 2 * inRow);
    return llvm::divideCeilSigned(extent, granule) * granule;
  };
  patch.phases = std::gcd(patch.sides.back().window->stride, Patch::kRun);
  bool needsRows = countPlaneBits(patch).missing;
  SmallVector<int64_t> sizes(patch.sides.size(), 1), best;
  double leastWork = 0;
  auto search = [&](auto &self, size_t index, int64_t size) -> void {
    if (index == sizes.size()) {
      double count = 1, pixels = 1;
      for (auto [side, tile] : zip(patch.sides, sizes)) {
        count *= static_cast<double>(llvm::divideCeilSigned(
            schedule.axes[side.axis].group.extent, tile));
        pixels *= static_cast<double>(
            getExtent(side, tile) +
            (side.window && side.window->isContiguous ? kLinePixels : 0));
      }
      // The writes of a single row would conflict.
      if (needsRows && size == sizes.back() &&
          none_of(drop_end(patch.sides),
                  [](const Patch::Side &side) { return side.window; }))
        pixels *= 2;
      double work =
          count *
          (static_cast<double>(size + schedule.config.mPerBlock) + pixels / 4);
      if (size % 16 == 0 && size / getPowerOfTwoPart(size) <= kMaxOddFactor &&
          sizes.back() > 1 && suitsInstruction(sizes) &&
          (best.empty() || work < leastWork))
        std::tie(best, leastWork) = std::pair(sizes, work);
      return;
    }
    int64_t extent = schedule.axes[patch.sides[index].axis].group.extent;
    int64_t budget = std::max<int64_t>(schedule.config.mPerBlock, 16);
    for (int64_t repeats : {int64_t(1), budget / getPowerOfTwoPart(budget)})
      for (int64_t tile = repeats;
           tile * size <= budget &&
           tile < std::max<int64_t>(2 * extent, isAsync() ? 128 : 32);
           tile *= 2) {
        sizes[index] = tile;
        self(self, index + 1, size * tile);
      }
  };
  for (Patch::Side &side : patch.sides)
    if (side.window && side.window->isContiguous)
      side.lead = llvm::mod(-side.window->padding, Patch::kRun);
  search(search, 0, 1);

  patch.numPixels = 1;
  for (auto [side, tile] : zip(patch.sides, best)) {
    schedule.axes[side.axis].tile = tile;
    side.extent = getExtent(side, tile);
    patch.numPixels *= side.extent;
  }
  int64_t perThread =
      patch.vector *
      (patch.sides.back().window->isContiguous ? Patch::kRun : 1);
  int64_t granule =
      std::max<int64_t>(schedule.config.numWaves * target.family.waveSize *
                            perThread / schedule.axes.back().tile,
                        16);
  patch.numPixels =
      fitTile(patch.numPixels, 2 * (patch.numPixels + granule), granule);
}

void PatchPlanner::arrangePlanes(Patch &patch) const {
  PlaneBits bits = countPlaneBits(patch);
  int64_t numRows = 1;
  for (const Patch::Side &side : drop_end(patch.sides))
    numRows *= side.extent;
  bool splitsRows =
      bits.missing && numRows > 1 && !isAsync() &&
      (numRows + numRows % 2) * patch.sides.back().extent <= patch.numPixels;

  int64_t size = patch.numPixels * patch.vector / (splitsRows ? 2 : 1);
  int64_t skew = kWriteBits / getBitWidth(schedule.dots[0].instruction->a);
  auto addPlanes = [&](bool isPadded) {
    int64_t stride = size;
    if (isPadded) {
      stride += llvm::mod(skew - size, 2 * skew);
      skew *= 2;
    }
    size += stride;
    return stride;
  };
  for (unsigned bit = 0; bit < bits.all; ++bit)
    patch.planeStrides.push_back(
        addPlanes(bit >= bits.aligned && bit < bits.aligned + bits.padded));
  if (splitsRows)
    patch.oddRowStride = addPlanes(true);
  patch.isPadded = bits.padded || splitsRows;
  patch.writersPerBank = int64_t(1) << (bits.missing - splitsRows);
}

/// Takes as many of the innermost windows as the config's K has room for.
bool PatchPlanner::run() {
  ArrayRef<Window> windows = graph.getPatchWindows();
  auto getTaps = [&] {
    int64_t taps = 1;
    for (const Window &window : windows)
      taps *= graph.extents[window.tap];
    return taps;
  };
  auto hasRoom = [&] {
    int64_t channels = schedule.config.kPerBlock / getTaps();
    return schedule.config.kPerBlock % getTaps() == 0 && channels >= 16 &&
           llvm::isPowerOf2_64(channels);
  };
  while (!windows.empty() && !hasRoom())
    windows = windows.drop_front();
  if (windows.empty() || schedule.config.mPerBlock > 1024 ||
      graph.getExtent(graph.getLeading()->getContracted()) < 8 * getTaps())
    return false;

  SmallVector<Axis> merged = schedule.axes;
  for (const Window &window : reverse(windows))
    for (unsigned dim : {window.output, window.tap})
      tiles.separate(dim);
  auto findAxis = [&](unsigned dim) { return schedule.findAxis(dim); };
  // The channels become the innermost axis.
  Axis *channels = schedule.axes.end() - windows.size() - 1;
  std::rotate(channels, channels + 1, schedule.axes.end());
  schedule.axes.back().tile =
      std::min(schedule.config.kPerBlock / getTaps(),
               floorPowerOfTwo(2 * schedule.axes.back().group.extent - 1));

  Patch patch;
  for (auto [index, axis] : enumerate(schedule.axes))
    if ((axis.group.set & graph.m) &&
        none_of(windows, [&](const Window &window) {
          return findAxis(window.output) == index;
        }))
      patch.sides.push_back({unsigned(index)});
  for (const Window &window : windows) {
    patch.sides.push_back(
        {findAxis(window.output), findAxis(window.tap), &window});
    schedule.axes[findAxis(window.tap)].tile = graph.extents[window.tap];
  }
  tiles.distribute(graph.n, schedule.config.nPerBlock,
                   schedule.config.matrixInstrNonkdim == 32 ? 32 : 16);
  // The pixels have no tile yet. This stands in for what the config gives them.
  int64_t &pixels = schedule.axes[patch.sides.back().axis].tile;
  if (tiles.wantsAsync())
    pixels = getPowerOfTwoPart(schedule.config.mPerBlock);
  schedule.dots = {
      tiles.chooseDot(*graph.getLeading(), schedule.axes.back().tile)};
  const MatrixInstruction *instruction = schedule.dots[0].instruction;
  if (!instruction || schedule.dots[0].isInParts ||
      instruction->form->getExtent('k') > schedule.axes.back().tile ||
      patch.sides.size() > 4 ||
      (instruction->isAsync() && pixels < instruction->getColumns())) {
    schedule.axes = merged;
    return false;
  }
  // Lanes that each hold less than a vector get it from one read that they
  // share.
  size_t kLanes = instruction->form->a.lanes.count('k') -
                  llvm::Log2_32(128 / target.family.operandRunBits);
  patch.vector = std::min<int64_t>(128 / getBitWidth(instruction->a),
                                   schedule.axes.back().tile >> kLanes);
  shapePatch(patch);
  arrangePlanes(patch);
  schedule.patch = patch;
  return true;
}

bool pumice::tileAsPatch(TileChooser &tiles) {
  return PatchPlanner(tiles).run();
}
