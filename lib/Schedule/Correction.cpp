// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Schedule/Correction.h"

using namespace pumice;

// `bench/fit_correction.py` rewrites these. Each row is a hidden unit: the
// weight of its output, its bias, and the weights of the traits.
static constexpr float kCdna[] = {
#include "Weights/Cdna.inc"
};
static constexpr float kRdna[] = {
#include "Weights/Rdna.inc"
};

static constexpr size_t kRowSize = 2 + kNumTraits;
static_assert(std::size(kCdna) % kRowSize == 0 &&
                  std::size(kRdna) % kRowSize == 0,
              "empty the weights to a row of zeros, and fit them again");

/// The few thousand times from a real Hopper were too few to learn from.
static ArrayRef<float> getWeights(const Family &family) {
  switch (family.simd.kind) {
  case Simd::Kind::Cdna:
    return kCdna;
  case Simd::Kind::Rdna:
    return kRdna;
  case Simd::Kind::Hopper:
  case Simd::Kind::AsyncHopper:
    return {};
  }
  llvm_unreachable("every kind of SIMD has its weights");
}

namespace {
struct Traits {
  SmallVector<double, kNumTraits> values;

  template <typename... Values>
  void add(Values... more) {
    values.append({static_cast<double>(more)...});
  }
  /// For counts, which matter by their ratios.
  template <typename... Values>
  void addLogarithms(Values... counts) {
    add(std::log2(std::max(static_cast<double>(counts), 1.0 / 16))...);
  }
};
} // namespace

static void addDot(Traits &traits, const WaveTile &dot) {
  traits.add(dot.instruction != nullptr, dot.block > 16, dot.isPrefetched);
  traits.addLogarithms(dot.own[0], dot.trips, dot.slices, dot.steps,
                       dot.getResults(), dot.k * dot.bytes, dot.bytes);
  for (auto [side, operand] : enumerate(dot.operands)) {
    const Footprint &footprint = operand.footprint;
    traits.add(operand.skipsLds(), operand.isCopied(), operand.isShuffled,
               operand.isGathered);
    traits.addLogarithms(operand.loads, operand.loadBytes,
                         (footprint.lineBytes + 1) / (footprint.bytes + 1));
    // How much wider than it is multiplied the operand is loaded.
    const Access *source =
        dot.contraction ? &dot.contraction->sources[side] : nullptr;
    traits.addLogarithms(source ? source->elementBits / (8 * dot.bytes) : 1);
  }
}

SmallVector<double, kNumTraits> pumice::getTraits(const Schedule &schedule,
                                                  const Estimate &estimate) {
  const Graph &graph = *schedule.graph;
  const Family &family = schedule.getFamily();
  const Estimate::Terms &terms = estimate.terms;
  Traits traits;
  for (double cycles : {terms.grid, terms.power, terms.memory, terms.merge})
    traits.add(cycles / estimate.cycles);
  for (double cycles : {terms.matrix, terms.vector, terms.lds, terms.caches,
                        terms.latency, terms.ends})
    traits.add(std::sqrt(cycles / terms.workgroup));

  auto waves = static_cast<double>(schedule.config.numWaves);
  double load = static_cast<double>(schedule.getGridSize()) /
                static_cast<double>(schedule.machine->getNumUnits());
  double together = std::min(terms.resident, std::ceil(load));
  double rounds = load / terms.resident;
  traits.add(load / std::ceil(load), rounds / std::ceil(rounds), rounds > 1,
             together * waves / 4 / family.maxWavesPerSimd,
             static_cast<double>(estimate.registers) / family.maxRegisters);
  traits.addLogarithms(estimate.cycles, terms.workgroup, load,
                       std::ceil(rounds), together, waves, schedule.splits,
                       estimate.instructions + 64);

  // The work on operands and scores, which other workgroups may repeat.
  double fused = 0;
  for (const Step &step : graph.steps)
    for (auto [dims, count] : step.arithmetic)
      if (dims & ~graph.parallel)
        fused += static_cast<double>(count * schedule.getTileSize(dims));
  traits.addLogarithms(1 +
                       fused / static_cast<double>(schedule.getNumThreads()));

  double padding = 1;
  for (const Axis &axis : schedule.axes)
    padding *= static_cast<double>(axis.getNumTiles() * axis.getStep()) /
               static_cast<double>(axis.group.extent);
  Footprint output = Footprint::get(schedule, graph.output);
  traits.addLogarithms(padding, (output.lineBytes + 1) / (output.bytes + 1),
                       output.bytes / waves, schedule.getNumTiles(graph.m),
                       schedule.getNumTiles(graph.n));
  traits.add(schedule.config.numStages > 2, schedule.config.numStages > 4,
             any_of(schedule.loops, std::mem_fn(&Loop::isPingPong)),
             schedule.patch.has_value(), !schedule.slidingWindows.empty(),
             schedule.accumulation != nullptr, graph.getProducer() != nullptr,
             graph.hasUnequalRows, graph.leading.has_value());
  // What sets apart the chips that share a network.
  traits.add(family.copyAlignment > 0, family.nativeFp8.has_value());
  addDot(traits, schedule.waveTiles.empty() ? WaveTile{nullptr, nullptr, 0}
                                            : schedule.waveTiles.back());
  assert(traits.values.size() == kNumTraits);
  return std::move(traits.values);
}

double pumice::getCorrection(const Schedule &schedule,
                             const Estimate &estimate) {
  ArrayRef<float> weights = getWeights(schedule.getFamily());
  if (weights.empty())
    return 1;
  SmallVector<double, kNumTraits> traits = getTraits(schedule, estimate);
  double logarithm = 0;
  while (!weights.empty()) {
    double output = weights.consume_front(), sum = weights.consume_front();
    for (double trait : traits)
      sum += trait * weights.consume_front();
    logarithm += output * std::tanh(sum);
  }
  return std::exp(logarithm);
}
