// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From a config to the tile of each axis:
//
//   mPerBlock    the rows of the leading contraction
//   nPerBlock    its columns; in a chain, each axis that one contraction gives
//                and the next one contracts, such as the keys of attention
//   nPerBlockG1  the columns at the end of a chain
//   kPerBlock    what any other contraction contracts
//   kPerBlockG1  the part of nPerBlock that the end of a chain takes in one
//   step
//
// Without a contraction, nPerBlock is for what is reduced and mPerBlock for the
// rest. A config is followed as far as the extents and instructions allow.

#include "Strategies.h"

#include "mlir/IR/TypeUtilities.h"

using namespace pumice;

/// The rows of the smallest matrix instruction.
static constexpr int64_t kMatrixRows = 16;
/// The columns at the end of a chain, unless the config says.
static constexpr int64_t kChainColumns = 256;

int64_t pumice::fitTile(int64_t extent, int64_t budget, int64_t granule) {
  int64_t best = granule;
  for (int64_t odd = 1; odd <= kMaxOddFactor; odd += 2)
    for (int64_t tile = granule * odd; tile <= budget; tile *= 2)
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

void TileChooser::distribute(VariableSet dims, int64_t budget,
                             int64_t granule) {
  SmallVector<Axis *> axes;
  for (Axis &axis : reverse(schedule.axes))
    if (axis.group.set & dims)
      axes.push_back(&axis);
  chosen |= dims;
  if (axes.empty())
    return;
  budget = std::max(budget, granule);
  for (Axis *axis : drop_end(axes)) {
    axis->tile = fitInnerTile(axis->group.extent, getPowerOfTwoPart(budget));
    budget /= axis->tile;
    granule = std::max<int64_t>(granule / axis->tile, 1);
  }
  axes.back()->tile = fitTile(isUnlimited ? budget : axes.back()->group.extent,
                              budget, granule);

  // If the outermost axis could not use its share, pad the others more.
  for (Axis *axis : drop_end(axes))
    for (; axes.back()->tile * 2 <= budget && axis->tile < axis->group.extent;
         budget /= 2)
      axis->tile *= 2;
}

void TileChooser::separate(unsigned dim) {
  Axis *axis = &schedule.axes[schedule.findAxis(dim)];
  if (axis->group.dims.size() == 1)
    return;
  llvm::erase(axis->group.dims, dim);
  axis->group = graph.getGroup(axis->group.dims);
  schedule.axes.insert(axis + 1, Axis{graph.getGroup(dim)});
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

DotPlan DotPlan::get(const Family &family, Type lhs, Type rhs, int64_t rows,
                     int64_t k, int64_t preferredRows) {
  auto rank = [&](const MatrixInstruction &instruction) {
    return std::pair(instruction.getColumns() == preferredRows,
                     instruction.form->getExtent('k') < 2 * k);
  };
  auto find = [&] {
    std::optional<OperandType> a = rock::getOperandType(lhs),
                               b = rock::getOperandType(rhs);
    const MatrixInstruction *best = nullptr;
    for (const MatrixInstruction &instruction : family.matrixInstructions)
      if (instruction.a == a && instruction.b == b && !instruction.isScaled() &&
          instruction.form->getExtent('m') <= rows && k > 1 &&
          (instruction.getColumns() == kMatrixRows ||
           rank(instruction).first) &&
          (!best || rank(instruction) > rank(*best)))
        best = &instruction;
    return best;
  };
  if (const MatrixInstruction *instruction = find())
    return {instruction, lhs, rhs};

  // bf16 holds every smaller float exactly, and f32 every other.
  Builder builder(lhs.getContext());
  if (isa<FloatType>(lhs) && (lhs != rhs || lhs.getIntOrFloatBitWidth() < 16)) {
    bool areSmall =
        std::max(lhs.getIntOrFloatBitWidth(), rhs.getIntOrFloatBitWidth()) < 16;
    lhs = rhs = areSmall ? builder.getBF16Type() : builder.getF32Type();
  }
  return {find(), lhs, rhs};
}

int64_t TileChooser::getLongerSide(const Contraction &contraction) const {
  return std::max(getPowerOfTwoSize(contraction.lhs & ~contraction.rhs),
                  getPowerOfTwoSize(contraction.rhs & ~contraction.lhs));
}

bool TileChooser::wantsAsync() const {
  return any_of(
      family.matrixInstructions, [&](const MatrixInstruction &instruction) {
        return instruction.isAsync() &&
               instruction.getColumns() == config.matrixInstrNonkdim &&
               instruction.waves <= config.numWaves;
      });
}

/// One side must fill the columns of a group of waves, and the other the rows.
bool TileChooser::suitsAsync(const Contraction &contraction) const {
  auto [shorter, longer] =
      std::minmax({getPowerOfTwoSize(contraction.lhs & ~contraction.rhs),
                   getPowerOfTwoSize(contraction.rhs & ~contraction.lhs)});
  return wantsAsync() && shorter >= kMatrixRows &&
         longer >= config.matrixInstrNonkdim;
}

DotPlan TileChooser::chooseDot(const Contraction &contraction,
                               int64_t kBudget) const {
  Type rhs = getElementTypeOrSelf(contraction.op->getOperand(1));
  Type lhs = isa<rock::AttentionOp>(contraction.op)
                 ? rhs
                 : getElementTypeOrSelf(contraction.op->getOperand(0));
  int64_t rows = graph.suitsMatrixUnit() ? getLongerSide(contraction) : 0;
  if (contraction.isScaled && kBudget)
    for (const MatrixInstruction &instruction : family.matrixInstructions)
      if (instruction.isScaled() && instruction.form->getExtent('m') <= rows)
        return {&instruction, Float4E2M1FNType::get(lhs.getContext()),
                Float4E2M1FNType::get(lhs.getContext())};
  int64_t preferred = family.hasWaveRoles && !suitsAsync(contraction)
                          ? 0
                          : config.matrixInstrNonkdim;
  auto plan = [&](Type a, Type b) {
    return DotPlan::get(family, a, b, rows,
                        std::min(graph.getExtent(contraction.getContracted()),
                                 getPowerOfTwoPart(kBudget)),
                        preferred);
  };
  if (config.useBf16x3ForF32 == 1 && lhs.isF32() && rhs.isF32()) {
    Type part = BFloat16Type::get(lhs.getContext());
    if (const MatrixInstruction *instruction = plan(part, part).instruction)
      return {instruction, lhs, rhs, 1, /*isInParts=*/true};
  }
  return plan(lhs, rhs);
}

//===----------------------------------------------------------------------===//
// The results
//===----------------------------------------------------------------------===//

void TileChooser::tileWithoutMatrices() {
  VariableSet reduced = 0;
  for (const Step &step : graph.steps)
    reduced |= step.reduced;
  if (!graph.leading && reduced) {
    // Axes share the budget only if some tensor, or a chain of them, has both.
    for (VariableSet left = reduced; left;) {
      VariableSet joined = left & -left;
      for (VariableSet before = 0; std::exchange(before, joined) != joined;)
        for (VariableSet dims : graph.shapes)
          if (dims & joined)
            joined |= dims & reduced;
      distribute(joined, config.nPerBlock, 1);
      left &= ~joined;
    }
    distribute(graph.parallel & ~reduced, config.mPerBlock, 1);
    return;
  }
  // Enough for each thread to have work, where the tensors have it.
  int64_t budget = floorPowerOfTwo(config.mPerBlock * config.nPerBlock);
  distribute(
      graph.parallel, budget,
      std::min(floorPowerOfTwo(graph.getExtent(graph.parallel)), budget));
}

void TileChooser::tileMatrices() {
  // A side that is narrower than the instruction is copied across its lanes.
  auto getGranule = [&](VariableSet dims, int64_t budget, bool mustFill) {
    int64_t rows =
        config.matrixInstrNonkdim == 32 && budget % 32 == 0 ? 32 : kMatrixRows;
    if (wantsAsync())
      return mustFill && budget >= config.matrixInstrNonkdim
                 ? config.matrixInstrNonkdim
                 : kMatrixRows;
    int64_t covering = floorPowerOfTwo(2 * graph.getExtent(dims) - 1);
    return std::min(rows,
                    mustFill ? std::max(covering, kMatrixRows) : covering);
  };
  bool isChain = graph.getProducer();
  int64_t columns = !isChain             ? config.nPerBlock
                    : config.nPerBlockG1 ? config.nPerBlockG1
                                         : kChainColumns;
  // Fewer rows than an instruction has can let whole rows be kept in LDS.
  bool isThin = graph.hasSweeps && config.mPerBlock < kMatrixRows;
  bool isTall = !isChain && !isThin &&
                graph.getExtent(graph.m) > graph.getExtent(graph.n);
  // Groups share out a chain's rows; or else the side that is not stored along,
  // if it is long enough.
  if (int64_t group = config.matrixInstrNonkdim; wantsAsync()) {
    auto isLong = [&](VariableSet dims, int64_t budget) {
      return budget % group == 0 && 2 * graph.getExtent(dims) > group;
    };
    bool hasRows = isLong(graph.m, config.mPerBlock);
    if (hasRows != isLong(graph.n, columns))
      isTall = hasRows;
    else if (hasRows)
      isTall = !(graph.output.contiguous & graph.m);
    isTall |= isChain;
  }
  // A small product of a matrix and a vector fills the chip only in slivers.
  bool isSliver = !isChain && !graph.hasSweeps &&
                  std::max(config.mPerBlock, columns) < kMatrixRows;
  int64_t granule =
      isThin || isSliver ? 1 : getGranule(graph.m, config.mPerBlock, isTall);
  // In a chain each wave is to own whole rows, which takes a bit for it.
  if (isChain && !config.kPerBlockG1)
    granule = std::max(granule,
                       std::min({granule * config.numWaves,
                                 getPowerOfTwoPart(config.mPerBlock),
                                 floorPowerOfTwo(graph.getExtent(graph.m))}));
  distribute(graph.m, config.mPerBlock, granule);
  distribute(graph.n, columns,
             isSliver ? 1 : getGranule(graph.n, columns, !isTall));

  // A contraction of vectors has only batches, but they can be the rows of the
  // contractions before it.
  VariableSet result = graph.getLeading()->result;
  if (!graph.m && !graph.n) {
    VariableSet rows = result;
    for (const Contraction &other : graph.contractions)
      if (&other != graph.getLeading())
        rows &= ~(other.lhs & other.rhs);
    distribute(rows, config.mPerBlock, 1);
  }

  // Batches have a tile each. What the result is broadcast along gets the rest.
  chosen |= result;
  distribute(graph.parallel & ~result,
             config.mPerBlock * columns / schedule.getTileSize(result), 1);
}

//===----------------------------------------------------------------------===//
// What is reduced
//===----------------------------------------------------------------------===//

/// Waves or lanes share the contraction, if they have no results of their own
/// or the config asks for it.
void TileChooser::sliceContracted(const Contraction &contraction,
                                  const DotPlan &dot, int64_t granule) {
  const MatrixForm *form = dot.instruction ? dot.instruction->form : nullptr;
  int64_t idle =
      schedule.getNumThreads() / getPowerOfTwoSize(contraction.result);
  if (form) {
    auto getBlocks = [&](VariableSet side) {
      return std::max<int64_t>(getPowerOfTwoSize(side) / form->getExtent('m'),
                               1);
    };
    idle = config.numWaves / (getBlocks(contraction.lhs & contraction.result) *
                              getBlocks(contraction.rhs & ~contraction.lhs));
  }
  if (graph.contractions.size() == 1)
    idle = std::max(
        idle, std::min(floorPowerOfTwo(config.numSlices),
                       form ? config.numWaves : schedule.getNumThreads()));
  if (const MatrixInstruction *instruction = dot.instruction)
    idle = std::min(idle, config.numWaves / instruction->waves);
  Axis &axis = *find_if(reverse(schedule.axes), [&](const Axis &axis) {
    return axis.group.set & contraction.getContracted();
  });
  axis.slices = std::clamp<int64_t>(
      idle, 1, std::max<int64_t>(getPowerOfTwoPart(axis.tile) / granule, 1));
  axis.tile /= axis.slices;
}

void TileChooser::tileContracted(unsigned index) {
  const Contraction &contraction = graph.contractions[index];
  VariableSet dims = contraction.getContracted();
  bool hasProducer = contraction.getProducer().has_value();
  int64_t budget = hasProducer ? config.nPerBlock : config.kPerBlock;
  // Another reduction may have chosen some of these tiles.
  int64_t given = getPowerOfTwoSize(dims & chosen);
  VariableSet open = dims & ~chosen;

  DotPlan &dot = schedule.dots[index] =
      chooseDot(contraction, !open         ? given
                             : hasProducer ? std::max(budget, kMatrixRows)
                                           : budget);
  const MatrixForm *form = dot.instruction ? dot.instruction->form : nullptr;
  int64_t granule = form ? form->getExtent('k') : 1;
  if (hasProducer)
    granule =
        std::max<int64_t>(granule, form ? form->getExtent('m') : kMatrixRows);
  else if (!form && graph.suitsMatrixUnit())
    granule = std::min<int64_t>(8, getPowerOfTwoPart(budget));
  distribute(open, budget / given, std::max<int64_t>(granule / given, 1));
  // The end of a chain may go along the same axis, and its steps take a tile to
  // be one run of that axis.
  bool isInSteps = takesSteps() && (graph.getLeading()->getContracted() & dims);
  if (open && open == dims && !hasProducer && !contraction.hasConsumer &&
      !isInSteps)
    sliceContracted(contraction, dot, granule);
}

void TileChooser::tileReduced(const Step &step) {
  VariableSet open = step.reduced & ~chosen;
  if (!open)
    return;
  // They are then the columns or the rows of a contraction.
  if (step.followsContraction && graph.suitsMatrixUnit())
    return distribute(open, config.nPerBlock, kMatrixRows);
  distribute(open,
             floorPowerOfTwo(kReducedPerThread * schedule.getNumThreads() /
                             schedule.getTileSize(step.dims | step.reduced)),
             1);
}

/// Views that mix the rows and columns of one contraction can give the tensors
/// before it three or more of the config's extents. Their tiles are cut down to
/// about what two would make, and may then be too small for an instruction.
void TileChooser::limitTiles() {
  std::array<int64_t, 5> budgets = {
      config.mPerBlock, config.nPerBlock, config.kPerBlock, 32,
      config.nPerBlockG1 || !graph.getProducer() ? config.nPerBlockG1
                                                 : kChainColumns};
  llvm::sort(budgets, std::greater());
  auto limit = static_cast<double>(
      std::max(2 * budgets[0] * std::max<int64_t>(budgets[1], 32),
               kReducedPerThread * schedule.getNumThreads()));
  for (VariableSet dims : graph.shapes) {
    while (true) {
      double size = 1;
      Axis *largest = nullptr;
      for (Axis &axis : schedule.axes) {
        if (!(axis.group.set & dims))
          continue;
        size *= static_cast<double>(axis.getStep());
        if (!largest || axis.tile >= largest->tile)
          largest = &axis;
      }
      if (size <= limit || largest->tile == 1)
        break;
      largest->tile = floorPowerOfTwo(largest->tile - 1);
    }
  }

  for (auto [contraction, dot] : zip(graph.contractions, schedule.dots)) {
    int64_t k = 1;
    for (const Axis &axis : schedule.axes)
      if (axis.group.set & contraction.getContracted())
        k *= getPowerOfTwoPart(axis.tile);
    auto isTooLarge = [&, &dot = dot, &contraction = contraction] {
      if (dot.isAsync() && !suitsAsync(contraction))
        return true;
      return dot.instruction && (dot.instruction->form->getExtent('k') > k ||
                                 dot.instruction->form->getExtent('m') >
                                     getLongerSide(contraction));
    };
    for (int64_t budget : {k, int64_t(0)})
      if (isTooLarge())
        dot = chooseDot(contraction, budget);
  }
}

void TileChooser::chooseSteps() {
  DotPlan &dot = schedule.dots[*graph.leading];
  VariableSet dims = graph.getLeading()->getContracted();
  int64_t least = dot.instruction ? dot.instruction->form->getExtent('k') : 1;
  dot.steps =
      floorPowerOfTwo(std::min(schedule.getTileSize(dims) / config.kPerBlockG1,
                               getPowerOfTwoSize(dims) / least));
}

/// With slices that it has asked for, a thread's results are as near a square
/// as can be, which reads the fewest operands.
void TileChooser::chooseThreadBlock() {
  int64_t slices = 1;
  for (const Axis &axis : schedule.axes)
    slices *= axis.slices;
  if (config.numSlices == 1 || slices == 1 || schedule.dots[0].instruction ||
      graph.contractions.size() > 1)
    return;
  std::array<VariableSet, 2> sides = {graph.m, graph.n};
  if (graph.output.contiguous & graph.n)
    std::swap(sides[0], sides[1]);
  auto grow = [&](VariableSet side) {
    for (Axis &axis : reverse(schedule.axes))
      if ((axis.group.set & side) && axis.tile % (2 * axis.perThread) == 0) {
        axis.perThread *= 2;
        return true;
      }
    return false;
  };
  int64_t results =
      getPowerOfTwoSize(graph.m | graph.n) * slices / schedule.getNumThreads();
  for (unsigned side = 0; results > 1; results /= 2, side ^= 1)
    if (!grow(sides[side]))
      grow(sides[!side]);
  schedule.hasThreadBlock = true;
}

/// An edge in the middle of a vector would have each element loaded alone.
void TileChooser::overlapLastTiles() {
  if (graph.contractions.size() > 1 || graph.hasSweeps ||
      family.pointerAlignment > 1)
    return;
  // A loop that goes over the whole axis again has no early start to share.
  VariableSet swept = 0;
  for (const Step &step : graph.steps)
    if (step.kind == Step::Kind::Reduction && !step.followsContraction)
      swept |= step.reduced;
  for (Axis &axis : schedule.axes)
    for (const Access &source : graph.getLeading()->sources)
      axis.overlaps |=
          (axis.group.set & graph.gridDims & source.contiguous) &&
          !(axis.group.set & (swept | graph.dynamicDims)) &&
          !(axis.group.set & source.masked) && axis.tile > 1 &&
          axis.group.extent > axis.tile && source.elementBits >= 8 &&
          source.run % axis.group.extent == 0 &&
          axis.group.extent % std::min<int64_t>(getPowerOfTwoPart(axis.tile),
                                                128 / source.elementBits);
}

void TileChooser::run() {
  bool hasMatrices = graph.suitsMatrixUnit();
  if (tileAsSlidingWindow(*this) || (hasMatrices && tileAsPatch(*this)))
    return;
  if (hasMatrices)
    tileMatrices();
  else
    tileWithoutMatrices();
  // What a later reduction combines is the result of an earlier one. A norm
  // along a contraction's axis follows that contraction.
  schedule.dots.resize(graph.contractions.size());
  for (const Step &step : graph.steps) {
    if (step.contraction)
      tileContracted(*step.contraction);
    else if (step.reduced)
      tileReduced(step);
  }
  if (graph.contractions.size() > 1 ||
      (graph.leading && graph.shapes.size() > 3))
    limitTiles();
  if (takesSteps())
    chooseSteps();
  if (hasMatrices) {
    chooseThreadBlock();
    overlapLastTiles();
  }
}
