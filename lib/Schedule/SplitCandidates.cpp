// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The configs worth estimating for a graph with too few results to fill the
// chip, or too wide a result for a plain chain.

#include "Ranking.h"

#include "Strategies.h"
#include "pumice/Dialect/Tile/IR/Tile.h"

#include <set>

using namespace pumice;

/// Tries the result's tile of `config` with each tile of the producer.
void Ranking::considerSteps(PerfConfig config) {
  static constexpr int64_t kColumns[] = {64, 128, 256, 512};
  static constexpr int64_t kKSizes[] = {32, 64, 128, 256, 512};
  for (int64_t columns :
       getSizes(kColumns, graph.getExtent(graph.getLeading()->getContracted())))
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
          if (step < columns &&
              columns * config.nPerBlockG1 <= tile::kMaxTileElements &&
              first <= 2 * second && second <= 4 * first &&
              columns >= config.numWaves * std::max<int64_t>(rows, 16) / 2 &&
              (!rows || (rows <= config.mPerBlock && hasLargeForm())))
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

/// Tries the splits that fill some rounds of the grid: of all tiles, and of
/// only those in a ragged last round. `best` is the time to beat.
void Ranking::considerSplits(const Candidate &whole, double best) {
  static constexpr double kRounds[] = {0.25, 0.5, 1, 2, 4};
  constexpr int64_t kMostSplits = 1 << 16;
  // After so many rounds a ragged one hardly matters.
  constexpr double kMostRounds = 6;
  // How far the bound on a split's time may be off.
  constexpr double kSlack = 1.25;
  const CycleCosts &costs = CycleCosts::get(machine.target->family);
  int64_t units = machine.getNumUnits();
  double rounds = static_cast<double>(whole.tiles) / static_cast<double>(units);
  PerfConfig config = whole.config;
  auto trySplit = [&](int64_t splits, double mostGain) {
    config.numSplits = splits;
    // Where atomic adds have spread the sums already, only the prefill is
    // saved.
    double least =
        whole.isAtomic ? whole.cycles - costs.prefill : whole.cycles / mostGain;
    if (splits > 1 && least + costs.arrival + costs.stackWait < kSlack * best)
      consider(config);
  };

  // A split can put the idle units to work, and hide as much latency again.
  double evened = std::ceil(rounds) / rounds;
  for (double wanted : kRounds) {
    double splits = std::floor(wanted / rounds);
    trySplit(static_cast<int64_t>(splits), std::min(splits, 2 * evened));
  }
  // Results that are reduced further can have a workgroup for each tile.
  if (graph.leading && graph.parallel != graph.gridDims)
    trySplit(kMostSplits, 2 * evened);
  config.splitTiles = whole.tiles % units;
  if (rounds > 1 && rounds < kMostRounds && config.splitTiles &&
      !graph.hasUnequalRows)
    for (int64_t wanted : {1, 2})
      trySplit(wanted * units / config.splitTiles, evened);
}

void Ranking::addSplits(int64_t stages) {
  if (!graph.workspaceLimit)
    return;
  // The best come first, so that they rule out most others.
  SmallVector<Candidate, 0> wholes;
  for (const Candidate &candidate : ranked)
    if ((candidate.config.numStages <= stages ||
         candidate.config.matrixInstrNonkdim > 32) &&
        candidate.config.splitKFactor == 1)
      wholes.push_back(candidate);
  llvm::stable_sort(wholes);
  size_t seen = 0;
  double best = INFINITY;
  for (const Candidate &whole : wholes) {
    for (; seen < ranked.size(); ++seen)
      if (!ranked[seen].isUnrepeatable)
        best = std::min(best, ranked[seen].cycles);
    considerSplits(whole, best);
  }
}

void Ranking::addDeeperPipelines(size_t first) {
  constexpr size_t kVaried = 16;
  SmallVector<PerfConfig> varied;
  auto takeBest = [&](MutableArrayRef<Candidate> part) {
    llvm::stable_sort(part);
    for (const Candidate &candidate : part.take_front(kVaried))
      varied.push_back(candidate.config);
  };
  takeBest(MutableArrayRef(ranked).take_front(first));
  takeBest(MutableArrayRef(ranked).drop_front(first));
  std::set<PerfConfig> known;
  for (const Candidate &candidate : ranked)
    if (candidate.config.numStages > 2)
      known.insert(candidate.config);
  for (PerfConfig config : varied)
    while (config.numStages > 1 && ++config.numStages <= getMostStages())
      if (known.insert(config).second)
        consider(config);
}
