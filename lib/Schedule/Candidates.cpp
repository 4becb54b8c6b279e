// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The configs worth estimating, and smaller ones for those that do not fit.

#include "pumice/Schedule/Estimate.h"

#include "Strategies.h"
#include "mlir/IR/TypeUtilities.h"

using namespace pumice;

/// The sizes to try for an extent: up to the first that covers it.
static SmallVector<int64_t> getSizes(ArrayRef<int64_t> sizes, int64_t extent) {
  const int64_t *covering = llvm::lower_bound(sizes, extent);
  return {sizes.begin(), std::min(covering + 1, sizes.end())};
}

static bool hasLargeForm(const Family &family) {
  return any_of(family.matrixInstructions,
                [](const MatrixInstruction &instruction) {
                  return instruction.form->getExtent('m') == 32;
                });
}

/// Direct copies gain nothing where they must check their pointers first.
static int64_t getMostStages(const Family &family) {
  return family.copyAlignment && family.pointerAlignment >= family.copyAlignment
             ? 5
             : 3;
}

namespace {
class Ranking {
public:
  Ranking(const Graph &graph, const Machine &machine)
      : graph(graph), machine(machine) {}

  void addContractionConfigs();
  void addStreamingConfigs();
  void addSteppedConfigs();
  void addUnlikelyConfigs();
  void addSplits();
  void addDeeperPipelines();
  SmallVector<PerfConfig> take();

private:
  struct Candidate {
    double cycles;
    PerfConfig config;
    /// The tiles of its grid, if none is shared.
    int64_t tiles;

    bool operator<(const Candidate &other) const {
      return cycles < other.cycles;
    }
  };

  void consider(PerfConfig config);
  void considerSteps(PerfConfig config);
  void considerSplits(const Candidate &whole, double best);
  void considerPipelines(PerfConfig config, int64_t m);

  const Graph &graph;
  const Machine &machine;
  SmallVector<Candidate, 0> ranked;
};
} // namespace

void Ranking::consider(PerfConfig config) {
  Schedule schedule = Schedule::get(graph, machine, config);
  if (config.numSplits > 1) {
    config.numSplits = schedule.splits;
    if (!schedule.merge || ranked.back().config == config)
      return;
  }
  if (config.kPerBlockG1 && schedule.dots[*graph.leading].steps == 1)
    return;
  Estimate estimate = Estimate::get(schedule);
  if (estimate.fits() && (config.numStages <= 3 || estimate.copies))
    ranked.push_back(
        {estimate.cycles, config, schedule.getNumTiles(graph.gridDims)});
}

/// Tries the splits that fill the chip once or a few times: of all tiles if they
/// are few, and of those in a ragged last round.
void Ranking::considerSplits(const Candidate &whole, double best) {
  constexpr int64_t kMostRounds = 6;
  constexpr double kSlack = 1.25;
  const CycleCosts &costs = CycleCosts::get(machine.target->family);
  int64_t units = machine.getNumUnits();
  PerfConfig config = whole.config;
  auto trySplit = [&](int64_t splits, double gain) {
    config.numSplits = splits;
    if (splits > 1 &&
        whole.cycles / gain + costs.arrival + costs.stackWait < kSlack * best)
      consider(config);
  };
  // Atomic adds have spread the sums already, so the gain is not known.
  double share = graph.splitSums ? 0 : static_cast<double>(whole.tiles) /
                                           static_cast<double>(units);
  for (int64_t quarters : {1, 2, 4, 8, 16, 64}) {
    int64_t splits = quarters * units / 4 / whole.tiles;
    // More rounds only balance workgroups that have long loops of their own.
    if (quarters <= 16 || graph.parallel != graph.gridDims)
      trySplit(splits, share ? std::min<double>(splits, 2 * std::ceil(share) / share)
                             : INFINITY);
  }
  config.splitTiles = whole.tiles % units;
  if (share > 1 && share < kMostRounds && config.splitTiles &&
      !graph.hasUnequalRows)
    for (int64_t rounds : {1, 2})
      trySplit(rounds * units / config.splitTiles, std::ceil(share) / share);
}

void Ranking::addSplits() {
  if (!graph.workspaceLimit || ranked.empty())
    return;
  auto isPlain = [&](const PerfConfig &config) {
    return config.numStages <= 2 && config.splitKFactor == 1;
  };
  size_t count = ranked.size(), seen = 0;
  double best = INFINITY;
  for (size_t index = 0; index < count; ++index) {
    for (; seen < ranked.size(); ++seen)
      best = std::min(best, ranked[seen].cycles);
    if (isPlain(ranked[index].config))
      considerSplits(Candidate(ranked[index]), best);
  }
}

/// Splits and steps are tried with the plainest pipeline. The best few of them
/// get the others here.
void Ranking::addDeeperPipelines() {
  constexpr size_t kVaried = 16;
  auto first = find_if(ranked, [](const Candidate &candidate) {
    return candidate.config.kPerBlockG1 || candidate.config.numSplits > 1;
  });
  std::stable_sort(first, ranked.end());
  size_t start = first - ranked.begin();
  for (size_t index : llvm::seq(start, std::min(start + kVaried, ranked.size())))
    for (PerfConfig config = ranked[index].config;
         ++config.numStages <= getMostStages(machine.target->family);)
      consider(config);
}

/// Tries the tile of `config` with each pipeline, split and instruction.
void Ranking::considerPipelines(PerfConfig config, int64_t m) {
  const Family &family = machine.target->family;
  bool suitsLargeForm = graph.suitsMatrixUnit() && config.mPerBlock % 32 == 0 &&
                      config.nPerBlock % 32 == 0 && hasLargeForm(family);
  for (config.numStages = 2; config.numStages <= getMostStages(family); ++config.numStages)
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
  for (int64_t kBytes : getSizes(kKBytes, k * bytes))
    kSizes.push_back(kBytes / bytes);
  int64_t taps = 1;
  for (const Window &window : reverse(graph.windows)) {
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
                    kTile * bytes >
                machine.target->family.ldsBytes)
          continue;
        for (int64_t waves : {4, 8, 2, 1})
          if (waves >= 4 || rows * (isChain ? 64 : columns) <= 1024 * waves)
            considerPipelines({.isChained = isChain,
                               .mPerBlock = rows,
                               .nPerBlock = columns,
                               .kPerBlock = kTile,
                               .numWaves = waves},
                              m);
      }
    }
  }
}

/// Tries the result's tile of `config` with each tile of the producer.
void Ranking::considerSteps(PerfConfig config) {
  static constexpr int64_t kColumns[] = {64, 128, 256, 512};
  static constexpr int64_t kKSizes[] = {32, 64, 128, 256, 512};
  const Family &family = machine.target->family;
  for (int64_t columns : getSizes(
           kColumns, graph.getExtent(graph.getLeading()->getContracted())))
    for (int64_t k : getSizes(
             kKSizes, graph.getExtent(graph.getProducer()->getContracted())))
      for (int64_t step : {16, 32, 64, 128})
        for (int64_t rows : {0, 32}) {
          config.nPerBlock = columns;
          config.kPerBlock = k;
          config.kPerBlockG1 = step;
          config.matrixInstrNonkdim = rows;
          // The two loops should load about as much in a trip.
          int64_t first = columns * k, second = config.nPerBlockG1 * step;
          if (step < columns && first <= 2 * second && second <= 4 * first &&
              columns >= config.numWaves * std::max<int64_t>(rows, 16) / 2 &&
              (!rows || (rows <= config.mPerBlock && hasLargeForm(family))))
            consider(config);
        }
}

/// For a chain whose result is too wide for a wave to own whole rows of it.
void Ranking::addSteppedConfigs() {
  static constexpr int64_t kRows[] = {16, 32, 64, 128};
  // The widths to try, and the results that a thread can hold.
  constexpr int64_t kWidths = 2, kNarrowest = 256, kMostResults = 128;
  int64_t n = graph.getExtent(graph.n);
  if (!graph.allowsSteps || n <= kNarrowest / 2)
    return;
  for (int64_t rows : getSizes(kRows, graph.getExtent(graph.m)))
    for (int64_t waves : {4, 8, 16}) {
      int64_t most =
          kMostResults * waves * machine.target->family.waveSize / rows;
      int64_t parts = llvm::divideCeilSigned(n, most);
      for (int64_t tried = 0; tried < kWidths; ++tried, parts *= 2) {
        int64_t width = fitTile(llvm::divideCeilSigned(n, parts), most, 64);
        if (width >= std::min(kNarrowest, n))
          considerSteps({.isChained = true,
                         .mPerBlock = rows,
                         .nPerBlockG1 = width,
                         .numWaves = waves,
                         .numStages = 2});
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
  for (int64_t waves : {4, 8, 2, 1, 16}) {
    int64_t most = kMostPerThread * waves * machine.target->family.waveSize;
    for (int64_t rows = 1; rows < 2 * m && rows <= most; rows *= 2)
      for (int64_t columns = 1; columns < 2 * n && rows * columns <= most;
           columns *= 2)
        consider({.mPerBlock = rows, .nPerBlock = columns, .numWaves = waves});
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

SmallVector<PerfConfig> Ranking::take() {
  llvm::stable_sort(ranked);
  SmallVector<PerfConfig> configs =
      map_to_vector<0>(ranked, std::mem_fn(&Candidate::config));
  if (configs.empty())
    configs.push_back({.isChained = graph.getProducer() != nullptr});
  return configs;
}

SmallVector<PerfConfig> pumice::rankConfigs(const Graph &graph,
                                            const Machine &machine) {
  Ranking ranking(graph, machine);
  if (graph.leading)
    ranking.addContractionConfigs();
  else
    ranking.addStreamingConfigs();
  ranking.addSteppedConfigs();
  ranking.addSplits();
  if (graph.leading)
    ranking.addDeeperPipelines();
  return ranking.take();
}

SmallVector<PerfConfig> pumice::rankUnlikelyConfigs(const Graph &graph,
                                                    const Machine &machine) {
  Ranking ranking(graph, machine);
  ranking.addUnlikelyConfigs();
  return ranking.take();
}

std::optional<PerfConfig> pumice::shrinkConfig(const Schedule &schedule,
                                               bool lacksRegisters) {
  PerfConfig config = schedule.config;
  if (config.numStages > 2 && !lacksRegisters) {
    config.numStages = 2;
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
  for (int64_t *field : {&config.kPerBlock, &config.nPerBlock,
                         &config.mPerBlock, &config.nPerBlockG1,
                         &config.kPerBlockG1})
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
