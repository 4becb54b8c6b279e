// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Schedule/Kernel.h"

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
  return *llvm::max_element(graphs, [](const Graph &a, const Graph &b) {
    return a.contractions.size() < b.contractions.size();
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
    return Schedule::get(graph, machine, config);
  });
}

int64_t Kernel::getNominalLdsBytes(const PerfConfig &config) const {
  const Graph &graph = getLeading();
  if (!graph.suitsMatrixUnit())
    return 0;
  PerfConfig unstaged = config;
  unstaged.numStages = 1;
  // A chain's columns have no size of their own, unless the config gives one.
  if (!config.nPerBlockG1)
    unstaged.nPerBlockG1 = 16;
  return Schedule::get(graph, machine, unstaged, Schedule::Extents::Unlimited)
      .getLdsBytes();
}
