// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Schedule/Kernel.h"

#include "mlir/IR/TypeUtilities.h"
#include "pumice/Schedule/Estimate.h"

using namespace pumice;

FailureOr<Kernel> Kernel::get(func::FuncOp function) {
  FailureOr<SmallVector<Graph, 1>> graphs = Graph::find(function);
  if (failed(graphs))
    return failure();
  FailureOr<Machine> machine = Machine::get(function);
  if (failed(machine))
    return failure();
  return Kernel{function, std::move(*graphs), *machine};
}

const Graph &Kernel::getLeading() const {
  // With a reduction, the choice decides a tuning key and what a stored config
  // splits, so sizes must not change it.
  auto isElementwise = [](const Graph &graph) {
    return none_of(graph.steps, std::mem_fn(&Step::reduced));
  };
  bool bySize = graphs.size() > 1 && all_of(graphs, isElementwise);
  auto getRank = [&](const Graph &graph) {
    return std::pair(graph.contractions.size(),
                     bySize ? graph.getExtent(graph.parallel) : 0);
  };
  return *llvm::max_element(graphs, [&](const Graph &a, const Graph &b) {
    return getRank(a) < getRank(b);
  });
}

FailureOr<PerfConfig> Kernel::getConfig() const {
  FailureOr<std::optional<PerfConfig>> config = rock::getConfig(function);
  if (failed(config))
    return failure();
  if (!config->has_value())
    return emitError(function->getLoc(), "the kernel has no ")
           << rock::kPerfConfigAttr << "; run rock-select-config first";
  return **config;
}

SmallVector<Schedule, 1> Kernel::getSchedules(const PerfConfig &config) const {
  return map_to_vector<1>(graphs, [&](const Graph &graph) {
    bool isFree = config.numSplits > 1 && &graph != &getLeading();
    return Schedule::get(graph, machine,
                         isFree ? chooseSplit(graph, machine, config) : config);
  });
}

int64_t Kernel::getNominalLdsBytes(const PerfConfig &config) const {
  const Graph &graph = getLeading();
  if (!graph.suitsMatrixUnit() ||
      (!graph.windows.empty() && graph.getExtent(graph.n) <= 2 &&
       !getSchedule(config).slidingWindows.empty()))
    return 0;
  // Steps are for tiles that no LDS holds, and no other compiler has them.
  if (config.kPerBlockG1 && graph.allowsSteps)
    return getSchedule(config).getLdsBytes();
  PerfConfig sized = config;
  // A chain's columns have no size of their own, unless the config gives one.
  if (!config.nPerBlockG1)
    sized.nPerBlockG1 = 16;
  double most = 0;
  for (const WaveTile &dot :
       Schedule::get(graph, machine, sized, Schedule::Extents::Unlimited)
           .waveTiles) {
    const Contraction &contraction = *dot.contraction;
    auto getBytes = [&](unsigned side) {
      Type type = getElementTypeOrSelf(contraction.op->getOperand(side));
      return dot.operands[side].elements *
             (contraction.isScaled ? 4 : type.getIntOrFloatBitWidth()) / 8;
    };
    // The rows of a chain stay in registers, and its contractions take turns.
    most =
        std::max(most, (graph.getProducer() ? 0 : getBytes(0)) + getBytes(1));
  }
  return static_cast<int64_t>(std::min(most, 0x1p62));
}
