// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Tiling/TilingPlan.h"

#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace pumice;

/// An odd factor of a tile extent multiplies the registers of every layout.
static constexpr int64_t kMaxRepeats = 7;

/// The most that a lane writes to LDS at once.
static constexpr int64_t kWriteBits = 128;

static int64_t floorPowerOfTwo(int64_t value) {
  return static_cast<int64_t>(
      llvm::bit_floor<uint64_t>(std::max<int64_t>(value, 1)));
}

int64_t TilingPlan::getTileSize(VariableSet dims) const {
  int64_t size = 1;
  for (const Axis &axis : axes)
    if (axis.group.set & dims)
      size *= axis.getStep();
  return size;
}

int64_t TilingPlan::getNumTiles(VariableSet dims) const {
  int64_t count = 1;
  for (const Axis &axis : axes)
    if (axis.group.set & dims)
      count *= axis.getNumTiles();
  return count;
}

/// The least extent that covers `extent`, or else the greatest within `budget`.
/// It is `granule`, a power of two, times a power of two and a few repeats.
static int64_t fitTile(int64_t extent, int64_t budget, int64_t granule) {
  int64_t best = granule;
  for (int64_t repeats = 1; repeats <= kMaxRepeats; repeats += 2)
    for (int64_t tile = granule * repeats; tile <= budget; tile *= 2)
      if (best < extent ? tile > best : tile >= extent && tile < best)
        best = tile;
  return best;
}

/// The greatest power of two within `budget` that pads `extent` by little.
static int64_t fitInnerTile(int64_t extent, int64_t budget) {
  int64_t tile = floorPowerOfTwo(budget);
  while (llvm::divideCeilSigned(extent, tile) * tile * 3 > extent * 4)
    tile /= 2;
  return tile;
}

namespace {
/// The bits that number a patch's vectors of channels.
struct PlaneBits {
  /// The lowest ones must leave the bank as it is, and the next ones are
  /// padded.
  unsigned all = 0, aligned = 0, padded = 0;
  /// How many more the writers need in order to reach all banks.
  unsigned missing = 0;
};

class Planner {
public:
  Planner(const Problem &problem, const Machine &machine,
          const PerfConfig &config)
      : problem(problem), target(*machine.target),
        plan{&problem, config, {}, {}} {}

  TilingPlan run();

private:
  void distribute(VariableSet dims, int64_t budget, int64_t granule);
  int64_t getPowerOfTwoSize(VariableSet dims) const;

  DotPlan chooseDot(const Contraction &contraction, int64_t depthBudget) const;
  void tileParallelAxes(bool asMatrix);
  void tileDepth(unsigned index, bool asMatrix);
  bool tileAsPatch();
  PlaneBits countPlaneBits(const Patch &patch) const;
  void shapePatch(Patch &patch);
  void arrangePlanes(Patch &patch) const;
  void assignGrid();

  const Problem &problem;
  const Target &target;
  TilingPlan plan;
};
} // namespace

int64_t Planner::getPowerOfTwoSize(VariableSet dims) const {
  return getPowerOfTwoPart(plan.getTileSize(dims));
}

/// Shares `budget` among the axes within `dims`, the inner ones first. Their
/// tiles multiply to a multiple of `granule`, with padding if need be.
void Planner::distribute(VariableSet dims, int64_t budget, int64_t granule) {
  SmallVector<Axis *> axes;
  for (Axis &axis : reverse(plan.axes))
    if (axis.group.set & dims)
      axes.push_back(&axis);
  if (axes.empty())
    return;
  budget = std::max(budget, granule);
  for (Axis *axis : drop_end(axes)) {
    axis->tile = fitInnerTile(axis->group.extent, getPowerOfTwoPart(budget));
    budget /= axis->tile;
    granule = std::max<int64_t>(granule / axis->tile, 1);
  }
  axes.back()->tile = fitTile(axes.back()->group.extent, budget, granule);

  // If the outermost axis could not use its share, pad the others more.
  for (Axis *axis : drop_end(axes))
    for (; axes.back()->tile * 2 <= budget && axis->tile < axis->group.extent;
         budget /= 2)
      axis->tile *= 2;
}

DotPlan Planner::chooseDot(const Contraction &contraction,
                           int64_t depthBudget) const {
  Type rhs = getElementTypeOrSelf(contraction.op->getOperand(1));
  Type lhs = isa<rock::AttentionOp>(contraction.op)
                 ? rhs
                 : getElementTypeOrSelf(contraction.op->getOperand(0));
  int64_t widest =
      std::max(getPowerOfTwoSize(contraction.lhs & ~contraction.rhs &
                                 contraction.result),
               getPowerOfTwoSize(contraction.rhs & ~contraction.lhs &
                                 contraction.result));
  if (!problem.suitsMatrixUnit())
    widest = 0;
  int64_t depth = std::min(problem.getExtent(contraction.getContracted()),
                           getPowerOfTwoPart(depthBudget));

  auto find = [&](Type a, Type b) -> const MatrixInstruction * {
    const MatrixInstruction *best = nullptr;
    auto rank = [&](const MatrixInstruction &instruction) {
      int64_t k = instruction.form->getExtent('k');
      return std::pair(instruction.form->getExtent('m') ==
                           plan.config.matrixInstrNonkdim,
                       k <= depth || k < 2 * depth);
    };
    for (const MatrixInstruction &instruction :
         target.family.matrixInstructions)
      if (instruction.a == rock::getOperandType(a) &&
          instruction.b == rock::getOperandType(b) && !instruction.isScaled() &&
          instruction.form->getExtent('m') <= widest && depth > 1 &&
          (instruction.form->getExtent('m') == 16 || rank(instruction).first) &&
          (!best || rank(instruction) > rank(*best)))
        best = &instruction;
    return best;
  };
  for (const MatrixInstruction &instruction : target.family.matrixInstructions)
    if (contraction.isScaled && instruction.isScaled() &&
        instruction.form->getExtent('m') <= widest)
      return {&instruction, Float4E2M1FNType::get(lhs.getContext()),
              Float4E2M1FNType::get(lhs.getContext())};
  if (const MatrixInstruction *instruction = find(lhs, rhs))
    return {instruction, lhs, rhs};

  // bf16 holds every smaller float exactly, and f32 every other.
  Builder builder(lhs.getContext());
  if (isa<FloatType>(lhs) && (lhs != rhs || lhs.getIntOrFloatBitWidth() < 16)) {
    bool areSmall =
        std::max(lhs.getIntOrFloatBitWidth(), rhs.getIntOrFloatBitWidth()) < 16;
    lhs = rhs = areSmall ? builder.getBF16Type() : builder.getF32Type();
  }
  return {find(lhs, rhs), lhs, rhs};
}

void Planner::tileParallelAxes(bool asMatrix) {
  const PerfConfig &config = plan.config;
  if (!asMatrix) {
    // Enough for each thread to have work, where the problem has it.
    distribute(problem.parallel,
               floorPowerOfTwo(config.mPerBlock * config.nPerBlock),
               std::min(floorPowerOfTwo(problem.getExtent(problem.parallel)),
                        floorPowerOfTwo(config.mPerBlock * config.nPerBlock)));
    return;
  }

  // A side that is narrower than the instruction is copied across its lanes.
  auto getGranule = [&](VariableSet dims, int64_t budget, bool mustFill) {
    int64_t rows =
        config.matrixInstrNonkdim == 32 && budget % 32 == 0 ? 32 : 16;
    int64_t covering = floorPowerOfTwo(2 * problem.getExtent(dims) - 1);
    return std::min(rows,
                    mustFill ? std::max<int64_t>(covering, 16) : covering);
  };
  int64_t width = config.nPerBlock;
  if (problem.getInner())
    width = config.nPerBlockG1 ? config.nPerBlockG1 : 256;
  bool isTall = !problem.getInner() &&
                problem.getExtent(problem.m) > problem.getExtent(problem.n);
  // In a chain each wave is to own whole rows, which takes a bit for it.
  int64_t granule = getGranule(problem.m, config.mPerBlock, isTall);
  if (problem.getInner())
    granule = std::max(
        granule, std::min({granule * config.numWaves,
                           getPowerOfTwoPart(config.mPerBlock),
                           floorPowerOfTwo(problem.getExtent(problem.m))}));
  distribute(problem.m, config.mPerBlock, granule);
  distribute(problem.n, width, getGranule(problem.n, width, !isTall));
}

void Planner::tileDepth(unsigned index, bool asMatrix) {
  const Contraction &contraction = problem.contractions[index];
  VariableSet dims = contraction.getContracted();
  bool isChainEnd = problem.getInner() && &contraction == problem.getMain();
  int64_t budget = isChainEnd ? plan.config.nPerBlock : plan.config.kPerBlock;

  DotPlan &dot = plan.dots[index];
  dot = chooseDot(contraction,
                  isChainEnd ? std::max<int64_t>(budget, 16) : budget);

  const MatrixForm *form = dot.instruction ? dot.instruction->form : nullptr;
  int64_t granule = form ? form->getExtent('k') : 1;
  if (isChainEnd)
    granule = std::max<int64_t>(granule, form ? form->getExtent('m') : 16);
  else if (!form && asMatrix)
    granule = std::min<int64_t>(8, getPowerOfTwoPart(budget));
  distribute(dims, budget, granule);

  // Waves or lanes that have no results of their own share the depth.
  int64_t results = getPowerOfTwoSize(contraction.result);
  int64_t idle = plan.config.numWaves * target.family.waveSize / results;
  if (form) {
    auto getBlocks = [&](VariableSet side) {
      return std::max<int64_t>(getPowerOfTwoSize(side) / form->getExtent('m'),
                               1);
    };
    idle = plan.config.numWaves /
           (getBlocks(contraction.lhs & contraction.result) *
            getBlocks(contraction.rhs & ~contraction.lhs));
  }
  if (problem.getInner() || !dims)
    return;
  Axis &axis = *find_if(reverse(plan.axes), [&](const Axis &axis) {
    return axis.group.set & dims;
  });
  axis.spread = std::clamp<int64_t>(
      idle, 1, std::max<int64_t>(getPowerOfTwoPart(axis.tile) / granule, 1));
  axis.tile /= axis.spread;
}

/// Moves `dim` to an axis of its own, after what is left of its old one.
static void separate(SmallVectorImpl<Axis> &axes, unsigned dim,
                     int64_t extent) {
  Axis *axis = find_if(axes, [&](const Axis &axis) {
    return axis.group.set & variableBit(dim);
  });
  if (axis->group.dims.size() == 1)
    return;
  llvm::erase(axis->group.dims, dim);
  axis->group.set &= ~variableBit(dim);
  axis->group.extent /= extent;
  axes.insert(axis + 1, Axis{DimGroup{{dim}, variableBit(dim), extent}});
}

PlaneBits Planner::countPlaneBits(const Patch &patch) const {
  const MatrixInstruction &instruction = *plan.dots[0].instruction;
  int64_t vectorBits = patch.vector * getBitWidth(instruction.a);
  PlaneBits bits{llvm::Log2_64(plan.axes.back().tile / patch.vector)};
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

/// Shares the tile's rows among the sides, for the least work in all: padded
/// tiles and their halos.
void Planner::shapePatch(Patch &patch) {
  constexpr int64_t kLinePixels = 32;
  auto getExtent = [&](const Patch::Side &side, int64_t tile) {
    const Window *window = side.window;
    if (!window)
      return tile;
    int64_t extent = side.lead + (tile - 1) * window->stride +
                     (problem.extents[window->tap] - 1) * window->dilation + 1;
    int64_t granule = window->isContiguous           ? Patch::kRun
                      : &side == &patch.sides.back() ? patch.phases
                                                     : 1;
    // Where the lanes of a read span rows, each row starts in the banks that
    // the one before has left.
    int64_t inRow = getPowerOfTwoPart(tile);
    if (&side == &patch.sides.back() && inRow < Patch::kReaders &&
        inRow >= granule && window->stride == 1)
      return extent + llvm::mod(inRow - extent, 2 * inRow);
    return llvm::divideCeilSigned(extent, granule) * granule;
  };
  patch.phases = std::gcd(patch.sides.back().window->stride, Patch::kRun);
  bool needsRows = countPlaneBits(patch).missing;
  SmallVector<int64_t> tiles(patch.sides.size(), 1), best;
  double leastWork = 0;
  auto search = [&](auto &self, size_t index, int64_t size) -> void {
    if (index == tiles.size()) {
      double count = 1, pixels = 1;
      for (auto [side, tile] : zip(patch.sides, tiles)) {
        count *= static_cast<double>(
            llvm::divideCeilSigned(plan.axes[side.axis].group.extent, tile));
        pixels *= static_cast<double>(
            getExtent(side, tile) +
            (side.window && side.window->isContiguous ? kLinePixels : 0));
      }
      // The writes of a single row would conflict.
      if (needsRows && size == tiles.back() &&
          none_of(drop_end(patch.sides),
                  [](const Patch::Side &side) { return side.window; }))
        pixels *= 2;
      double work = count * (static_cast<double>(size + plan.config.mPerBlock) +
                             pixels / 4);
      if (size % 16 == 0 && size / getPowerOfTwoPart(size) <= kMaxRepeats &&
          tiles.back() > 1 && (best.empty() || work < leastWork))
        std::tie(best, leastWork) = std::pair(tiles, work);
      return;
    }
    int64_t extent = plan.axes[patch.sides[index].axis].group.extent;
    int64_t budget = std::max<int64_t>(plan.config.mPerBlock, 16);
    for (int64_t repeats : {int64_t(1), budget / getPowerOfTwoPart(budget)})
      for (int64_t tile = repeats;
           tile * size <= budget && tile < std::max<int64_t>(2 * extent, 32);
           tile *= 2) {
        tiles[index] = tile;
        self(self, index + 1, size * tile);
      }
  };
  for (Patch::Side &side : patch.sides)
    if (side.window && side.window->isContiguous)
      side.lead = llvm::mod(-side.window->padding, Patch::kRun);
  search(search, 0, 1);

  patch.numPixels = 1;
  for (auto [side, tile] : zip(patch.sides, best)) {
    plan.axes[side.axis].tile = tile;
    side.extent = getExtent(side, tile);
    patch.numPixels *= side.extent;
  }
  int64_t perThread =
      patch.vector *
      (patch.sides.back().window->isContiguous ? Patch::kRun : 1);
  int64_t granule =
      std::max<int64_t>(plan.config.numWaves * target.family.waveSize *
                            perThread / plan.axes.back().tile,
                        16);
  patch.numPixels =
      fitTile(patch.numPixels, 2 * (patch.numPixels + granule), granule);
}

void Planner::arrangePlanes(Patch &patch) const {
  PlaneBits bits = countPlaneBits(patch);
  int64_t numRows = 1;
  for (const Patch::Side &side : drop_end(patch.sides))
    numRows *= side.extent;
  bool splitsRows =
      bits.missing && numRows > 1 &&
      (numRows + numRows % 2) * patch.sides.back().extent <= patch.numPixels;

  int64_t size = patch.numPixels * patch.vector / (splitsRows ? 2 : 1);
  int64_t skew = kWriteBits / getBitWidth(plan.dots[0].instruction->a);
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

/// Takes as many of the innermost windows as the config's depth has room for.
bool Planner::tileAsPatch() {
  ArrayRef<Window> windows = problem.windows;
  auto getTaps = [&] {
    int64_t taps = 1;
    for (const Window &window : windows)
      taps *= problem.extents[window.tap];
    return taps;
  };
  auto hasRoom = [&] {
    int64_t channels = plan.config.kPerBlock / getTaps();
    return plan.config.kPerBlock % getTaps() == 0 && channels >= 16 &&
           llvm::isPowerOf2_64(channels);
  };
  while (!windows.empty() && !hasRoom())
    windows = windows.drop_front();
  if (windows.empty() || plan.config.mPerBlock > 1024 ||
      problem.getExtent(problem.getMain()->getContracted()) < 8 * getTaps())
    return false;

  SmallVector<Axis> merged = plan.axes;
  for (const Window &window : reverse(windows))
    for (unsigned dim : {window.output, window.tap})
      separate(plan.axes, dim, problem.extents[dim]);
  auto findAxis = [&](unsigned dim) -> unsigned {
    return find_if(plan.axes,
                   [&](const Axis &axis) {
                     return axis.group.set & variableBit(dim);
                   }) -
           plan.axes.begin();
  };
  // The channels become the innermost axis.
  Axis *channels = plan.axes.end() - windows.size() - 1;
  std::rotate(channels, channels + 1, plan.axes.end());
  plan.axes.back().tile =
      std::min(plan.config.kPerBlock / getTaps(),
               floorPowerOfTwo(2 * plan.axes.back().group.extent - 1));

  Patch patch;
  for (auto [index, axis] : enumerate(plan.axes))
    if ((axis.group.set & problem.m) &&
        none_of(windows, [&](const Window &window) {
          return findAxis(window.output) == index;
        }))
      patch.sides.push_back({unsigned(index)});
  for (const Window &window : windows) {
    patch.sides.push_back(
        {findAxis(window.output), findAxis(window.tap), &window});
    plan.axes[findAxis(window.tap)].tile = problem.extents[window.tap];
  }
  distribute(problem.n, plan.config.nPerBlock,
             plan.config.matrixInstrNonkdim == 32 ? 32 : 16);
  plan.dots = {chooseDot(*problem.getMain(), plan.axes.back().tile)};
  const MatrixInstruction *instruction = plan.dots[0].instruction;
  if (!instruction ||
      instruction->form->getExtent('k') > plan.axes.back().tile ||
      patch.sides.size() > 4) {
    plan.axes = merged;
    return false;
  }
  // Lanes that each hold less than a vector get it from one read that they
  // share.
  size_t depthLanes = instruction->form->a.lanes.count('k') -
                      llvm::Log2_32(128 / target.family.operandRunBits);
  patch.vector = std::min<int64_t>(128 / getBitWidth(instruction->a),
                                   plan.axes.back().tile >> depthLanes);
  shapePatch(patch);
  arrangePlanes(patch);
  plan.patch = patch;
  return true;
}

void Planner::assignGrid() {
  plan.gridDims = problem.levels.back();
  if (problem.sharedReduction) {
    VariableSet before = problem.levels.end()[-2];
    if (plan.getNumTiles(before & ~plan.gridDims) > 1) {
      plan.gridDims = before;
      plan.accumulation = &*problem.sharedReduction;
    }
  } else if (problem.sharedDepth) {
    int64_t trips = plan.getNumTiles(problem.getMain()->getContracted());
    int64_t each = llvm::divideCeilSigned(trips, plan.config.splitKFactor);
    plan.depthShares = llvm::divideCeilSigned(trips, each);
    if (plan.depthShares > 1)
      plan.accumulation = &*problem.sharedDepth;
  }
}

TilingPlan Planner::run() {
  plan.config.numWaves = floorPowerOfTwo(
      std::min<int64_t>(plan.config.numWaves, 1024 / target.family.waveSize));
  for (bool isParallel : {true, false})
    for (const DimGroup &group : problem.groups)
      if (static_cast<bool>(group.set & problem.parallel) == isParallel)
        plan.axes.push_back({group});

  bool asMatrix = problem.suitsMatrixUnit();
  if (!asMatrix || !tileAsPatch()) {
    tileParallelAxes(asMatrix);
    // The depth of a later contraction is the width of an earlier one.
    plan.dots.resize(problem.contractions.size());
    for (unsigned index = plan.dots.size(); index-- > 0;)
      tileDepth(index, asMatrix);
  }
  assignGrid();
  return std::move(plan);
}

TilingPlan TilingPlan::get(const Problem &problem, const Machine &machine,
                           const PerfConfig &config) {
  return Planner(problem, machine, config).run();
}
