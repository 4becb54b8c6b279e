// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The tiles worth estimating, and smaller ones for those that do not fit.

#include "Ranking.h"

#include "mlir/IR/TypeUtilities.h"

using namespace pumice;

/// Tries the tile of `config` with each pipeline, split and instruction.
void Ranking::considerPipelines(PerfConfig config, int64_t m) {
  bool suitsLargeForm = graph.suitsMatrixUnit() && config.mPerBlock % 32 == 0 &&
                        config.nPerBlock % 32 == 0 && hasLargeForm();
  for (config.numStages = 2; config.numStages <= 3; ++config.numStages)
    for (config.splitKFactor = 1;
         config.splitKFactor <= (graph.splitK ? 32 : 1);
         config.splitKFactor *= 2)
      for (int64_t rows : {0, 32})
        for (int64_t width : {0, 64}) {
          config.matrixInstrNonkdim = rows;
          config.nPerBlockG1 = width;
          if ((!width ||
               (config.isChained && graph.getExtent(graph.n) > 128)) &&
              (!rows || suitsLargeForm) &&
              // In a chain each wave owns whole rows, if there are enough.
              (!config.isChained || m < 64 || graph.hasSweeps ||
               config.numWaves * std::max<int64_t>(rows, 16) <=
                   config.mPerBlock))
            consider(config);
        }
  if (config.isChained && config.numWaves == 8 &&
      machine.target->family.simd.kind == Simd::Kind::Cdna &&
      config.mPerBlock >= 16 * config.numWaves) {
    config.numStages = 3;
    config.useBlockPingpong = 1;
    config.splitKFactor = 1;
    config.nPerBlockG1 = config.matrixInstrNonkdim = 0;
    consider(config);
    config.matrixInstrNonkdim = 32;
    if (suitsLargeForm)
      consider(config);
  }
}

/// Tries the tile of `config` with an asynchronous instruction: with operands
/// that go through registers, and with producers.
void Ranking::considerAsync(PerfConfig config) {
  ArrayRef<MatrixInstruction> all = machine.target->family.matrixInstructions;
  const auto *async = find_if(all, std::mem_fn(&MatrixInstruction::isAsync));
  if (async == all.end() || config.numWaves < async->waves)
    return;
  config.matrixInstrNonkdim = async->getColumns();
  int64_t groups = config.numWaves / async->waves;
  if ((config.isChained ? config.mPerBlock
                        : std::max(config.mPerBlock, config.nPerBlock)) <
      groups * config.matrixInstrNonkdim)
    return;
  for (int64_t stages : {3, 4, 5, 6}) {
    config.numStages = stages;
    consider(config);
  }
}

/// Tries the slices that give each wave the whole tile, so that no operand is
/// shared; or without a matrix instruction, each thread a block worth reading
/// for.
void Ranking::considerSlices(PerfConfig config) {
  constexpr int64_t kMostResults = 64;
  if (graph.contractions.size() > 1 || !graph.suitsMatrixUnit())
    return;
  const Family &family = machine.target->family;
  Type type = getElementTypeOrSelf(graph.getLeading()->op->getOperand(0));
  bool hasInstruction = DotPlan::get(family, type, type, 16, 16).instruction;
  int64_t results = config.mPerBlock * config.nPerBlock;
  int64_t threads = config.numWaves * family.waveSize;
  config.numStages = 2;
  for (config.numSlices = 2; config.numSlices <= 16; config.numSlices *= 2) {
    int64_t each = results * config.numSlices / threads;
    if (each <= kMostResults && config.kPerBlock >= 4 * config.numSlices &&
        (hasInstruction ? config.numSlices == config.numWaves && results > 256
                        : each >= 16))
      consider(config);
  }
}

void Ranking::addSlidingConfigs() {
  if (graph.getExtent(graph.n) > 2)
    return;
  int64_t taps = 1, threads = 4 * machine.target->family.waveSize;
  for (const Window &window : reverse(graph.windows)) {
    taps *= graph.extents[window.tap];
    for (int64_t channels = 1; channels <= 128; channels *= 2)
      for (int64_t each = 2; each <= 64 && each * taps <= 2048; each *= 2)
        consider({.mPerBlock = each * threads / channels,
                  .nPerBlock = channels,
                  .kPerBlock = taps});
  }
}

void Ranking::addSlivers() {
  int64_t m = graph.getExtent(graph.m), n = graph.getExtent(graph.n);
  if (!graph.suitsMatrixUnit() || graph.contractions.size() > 1 ||
      graph.hasSweeps || std::min(m, n) > 1)
    return;
  for (int64_t side : {1, 4})
    for (int64_t k :
         getSizes({256, 512, 1024, 2048},
                  graph.getExtent(graph.getLeading()->getContracted())))
      for (int64_t waves : {4, 1})
        consider({.mPerBlock = std::min(m, side),
                  .nPerBlock = std::min(n, side),
                  .kPerBlock = k,
                  .numWaves = waves,
                  .numStages = 2});
}

void Ranking::addContractionConfigs() {
  static constexpr int64_t kTiles[] = {16, 32, 64, 96, 128, 160, 192, 224, 256};
  static constexpr int64_t kPowers[] = {16, 32, 64, 128, 256};
  static constexpr int64_t kThin[] = {1, 2, 4, 8, 16, 32, 64, 128, 256};
  static constexpr int64_t kWide[] = {16, 32, 64, 128, 256, 512, 1024};
  static constexpr int64_t kKBytes[] = {32, 64, 128, 256, 512, 1024, 2048};
  bool isMatrix = graph.suitsMatrixUnit(), isChain = graph.getProducer();
  int64_t m = graph.getExtent(isMatrix ? graph.m : graph.parallel);
  int64_t n = !isMatrix ? 64 : isChain ? 1 : graph.getExtent(graph.n);
  int64_t k = 1, bytes = 1;
  for (const Contraction &contraction : graph.contractions) {
    int64_t extent = graph.getExtent(contraction.getContracted());
    if (contraction.getProducer()) {
      n = std::max(n, extent);
      continue;
    }
    k = std::max(k, extent);
    bytes = std::max<int64_t>(
        bytes, getElementTypeOrSelf(contraction.op->getOperand(0))
                       .getIntOrFloatBitWidth() /
                   8);
  }

  SmallVector<int64_t> kSizes;
  // A scaled operand is half a byte, on a target with an instruction for it.
  int64_t perByte = 1;
  if (graph.getLeading()->isScaled &&
      any_of(machine.target->family.matrixInstructions,
             std::mem_fn(&MatrixInstruction::isScaled)))
    std::tie(bytes, perByte) = std::pair(1, 2);
  for (int64_t kBytes : getSizes(kKBytes, k * bytes / perByte))
    kSizes.push_back(kBytes * perByte / bytes);
  int64_t taps = 1;
  for (const Window &window : reverse(graph.getPatchWindows())) {
    taps *= graph.extents[window.tap];
    if (!llvm::isPowerOf2_64(taps))
      kSizes.append({taps * 32 / bytes, taps * 64 / bytes});
  }
  // Whole rows in registers or in LDS spare a further sweep.
  bool wantsRows = isMatrix && graph.hasSweeps;
  ArrayRef<int64_t> sizes = isMatrix && !isChain ? ArrayRef(kTiles) : kPowers;
  for (int64_t rows : getSizes(wantsRows ? kThin : sizes, m)) {
    for (int64_t columns : getSizes(wantsRows ? kWide : sizes, n)) {
      // With enough rows, more keys a trip only lengthen the wait for the
      // softmax.
      if (isChain && m >= 64 && columns > 128 && !wantsRows)
        continue;
      // One odd factor gives enough freedom to fill the last round.
      if (!llvm::isPowerOf2_64(rows) && !llvm::isPowerOf2_64(columns))
        continue;
      for (int64_t kTile : kSizes) {
        if ((isChain && !wantsRows && kTile < std::min<int64_t>(k, 128)) ||
            (llvm::isPowerOf2_64(kTile) && !isChain ? rows + columns
                                                    : columns) *
                    kTile * bytes / perByte >
                machine.target->family.ldsBytes)
          continue;
        for (int64_t waves : {4, 8, 2, 1}) {
          if (waves < 4 && rows * (isChain ? 64 : columns) > 1024 * waves)
            continue;
          PerfConfig config{.isChained = isChain,
                            .mPerBlock = rows,
                            .nPerBlock = columns,
                            .kPerBlock = kTile,
                            .numWaves = waves};
          considerPipelines(config, m);
          considerSlices(config);
          considerAsync(config);
        }
      }
    }
  }
}

void Ranking::addStreamingConfigs() {
  constexpr int64_t kMostPerThread = 128;
  VariableSet reduced = 0;
  for (const Step &step : graph.steps)
    reduced |= step.reduced;
  int64_t m = graph.getExtent(graph.parallel & ~reduced);
  int64_t n = graph.getExtent(reduced);
  // Idle lanes cost nothing in a small launch, but a dynamic one may be large.
  int64_t leastPerThread = !(graph.dynamicDims & graph.parallel & ~reduced) ? 0
                           : reduced                                        ? 1
                                                                            : 4;
  for (int64_t waves : {4, 8, 2, 1, 16}) {
    int64_t threads = waves * machine.target->family.waveSize;
    int64_t most = kMostPerThread * threads, least = leastPerThread * threads;
    for (int64_t rows = 1; rows < 2 * m && rows <= most; rows *= 2)
      for (int64_t columns = 1; columns < 2 * n && rows * columns <= most;
           columns *= 2)
        if (rows * columns >= least ||
            (waves == 1 && rows >= m && columns >= n))
          consider(
              {.mPerBlock = rows, .nPerBlock = columns, .numWaves = waves});
  }
}

void Ranking::addUnlikelyConfigs() {
  constexpr int64_t kTiles[] = {16, 32, 64, 128, 256};
  for (int64_t rows : kTiles)
    for (int64_t columns : kTiles)
      for (int64_t k : kTiles)
        for (int64_t waves : {4, 8, 2, 1})
          for (int64_t stages : {2, 3, 1})
            consider({.isChained = graph.getProducer() != nullptr,
                      .mPerBlock = rows,
                      .nPerBlock = columns,
                      .kPerBlock = k,
                      .numWaves = waves,
                      .numStages = stages});
}

std::optional<PerfConfig> pumice::shrinkConfig(const Schedule &schedule,
                                               bool lacksRegisters) {
  PerfConfig config = schedule.config;
  if (config.numStages > 2 && !lacksRegisters) {
    config.numStages = schedule.roles ? schedule.roles->buffers + 1 : 2;
    return config;
  }
  if (schedule.graph->getProducer() && !config.nPerBlockG1)
    config.nPerBlockG1 = std::min<int64_t>(
        llvm::PowerOf2Ceil(schedule.graph->getExtent(schedule.graph->n)), 256);

  // The K of the last contraction costs the least to give up. In a chain
  // less of the first one's would nest a loop.
  const int64_t *k = config.kPerBlockG1              ? &config.kPerBlockG1
                     : schedule.graph->getProducer() ? &config.nPerBlock
                                                     : &config.kPerBlock;
  int64_t *largest = nullptr;
  auto getSize = [&](const int64_t *field) {
    return *field * (field == k ? 4 : 1);
  };
  // A patch is worth keeping, as long as another extent can give way.
  bool keepsK = schedule.patch && schedule.axes.back().tile <= 16 &&
                std::max(config.mPerBlock, config.nPerBlock) > 16;
  for (int64_t *field :
       {&config.kPerBlock, &config.nPerBlock, &config.mPerBlock,
        &config.nPerBlockG1, &config.kPerBlockG1})
    if (*field > 16 && !(keepsK && field == k) &&
        (!largest || getSize(field) > getSize(largest)))
      largest = field;
  if (schedule.patch && largest == k)
    *largest /= 2;
  else if (largest)
    *largest = static_cast<int64_t>(llvm::PowerOf2Ceil(*largest)) / 2;
  else if (config.numStages > 1)
    config.numStages = 1;
  else if (config.numWaves > 4)
    config.numWaves /= 2;
  else
    return std::nullopt;
  return config;
}
