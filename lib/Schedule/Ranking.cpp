// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Ranking.h"

#include "mlir/IR/TypeUtilities.h"
#include "pumice/Schedule/Correction.h"

using namespace pumice;

/// A network has a workspace for each layer. So each MiB must buy this share of
/// a kernel's time.
static constexpr double kPriceOfMiB = 0.005;
/// A first choice may take this many times as long, to give the same bits on
/// every run.
static constexpr double kPriceOfRepeatability = 1.5;
/// LLVM's time grows faster than the code. Past so many instructions, each as
/// many again must buy this share of a kernel's time.
static constexpr double kQuickInstructions = 1500, kPriceOfCode = 0.1;

bool Ranking::hasLargeForm() const {
  return any_of(machine.target->family.matrixInstructions,
                [](const MatrixInstruction &instruction) {
                  return instruction.form->getExtent('m') == 32;
                });
}

int64_t Ranking::getMostStages() const {
  const Family &family = machine.target->family;
  return family.hasWaveRoles ? 10 : family.copyAlignment ? 5 : 3;
}

void Ranking::consider(PerfConfig config) {
  Schedule schedule = Schedule::get(graph, machine, config);
  double price = 1;
  if (config.numSplits > 1) {
    config.numSplits = schedule.splits;
    if (!schedule.merge || ranked.back().config == config)
      return;
    price += kPriceOfMiB * static_cast<double>(schedule.merge->workspaceBytes) /
             (1 << 20);
  }
  if (config.kPerBlockG1 && graph.allowsSteps &&
      schedule.dots[*graph.leading].steps == 1)
    return;
  if (config.matrixInstrNonkdim > 32 &&
      !all_of(schedule.dots, std::mem_fn(&DotPlan::isAsync)))
    return;
  Estimate estimate = Estimate::get(schedule);
  if (!estimate.fits() || (config.numStages > 3 && !estimate.copies))
    return;
  price += std::max(estimate.instructions / kQuickInstructions - 1, 0.0) *
           kPriceOfCode;
  bool addsFloats = schedule.accumulation &&
                    any_of(schedule.accumulation->partial, [](Value value) {
                      return isa<FloatType>(getElementTypeOrSelf(value));
                    });
  ranked.push_back({estimate.cycles * price, config,
                    schedule.getNumTiles(graph.gridDims),
                    schedule.accumulation != nullptr, addsFloats});
}

std::optional<PerfConfig> Ranking::findRepeatable() const {
  const Candidate *best = nullptr;
  for (const Candidate &candidate : ranked)
    if (!candidate.isUnrepeatable && (!best || candidate < *best))
      best = &candidate;
  return best ? std::optional(best->config) : std::nullopt;
}

SmallVector<PerfConfig> Ranking::take() {
  llvm::stable_sort(ranked);
  auto best = MutableArrayRef(ranked).take_front(kCorrectedConfigs);
  for (Candidate &candidate : best) {
    Schedule schedule = Schedule::get(graph, machine, candidate.config);
    candidate.cycles *= getCorrection(schedule, Estimate::get(schedule));
  }
  llvm::stable_sort(best);
  Candidate *repeatable =
      find_if_not(ranked, std::mem_fn(&Candidate::isUnrepeatable));
  if (graph.workspaceLimit && repeatable != ranked.end() &&
      repeatable->cycles <= kPriceOfRepeatability * ranked[0].cycles)
    std::rotate(ranked.begin(), repeatable, repeatable + 1);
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
  ranking.addSlidingConfigs();
  ranking.addSlivers();
  size_t plain = ranking.size();
  ranking.addSteppedConfigs();
  ranking.addSplits(/*stages=*/2);
  if (graph.leading)
    ranking.addDeeperPipelines(plain);
  return ranking.take();
}

SmallVector<PerfConfig> pumice::rankUnlikelyConfigs(const Graph &graph,
                                                    const Machine &machine) {
  Ranking ranking(graph, machine);
  ranking.addUnlikelyConfigs();
  return ranking.take();
}

PerfConfig pumice::chooseSplit(const Graph &graph, const Machine &machine,
                               const PerfConfig &config) {
  PerfConfig whole = config;
  whole.numSplits = whole.splitKFactor = 1;
  whole.splitTiles = 0;
  Ranking ranking(graph, machine);
  ranking.consider(whole);
  ranking.addSplits(config.numStages);
  return ranking.findRepeatable().value_or(config);
}
