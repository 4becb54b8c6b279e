// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All the graphs of a kernel, on its machine. They share one config.

#ifndef PUMICE_SCHEDULE_KERNEL_H
#define PUMICE_SCHEDULE_KERNEL_H

#include "pumice/Schedule/Schedule.h"

namespace pumice {

struct Kernel {
  func::FuncOp function;
  SmallVector<Graph, 1> graphs;
  Machine machine;

  /// Reports a function that is no fused kernel, or has no target.
  static FailureOr<Kernel> get(func::FuncOp function);

  /// The graph that configs are chosen for.
  const Graph &getLeading() const;

  /// The function's. Reports that it has none.
  FailureOr<PerfConfig> getConfig() const;

  Schedule getSchedule(const PerfConfig &config) const {
    return Schedule::get(getLeading(), machine, config);
  }
  /// One for each graph. If the config merges, those that it was not chosen for
  /// find their own splits.
  SmallVector<Schedule, 1> getSchedules(const PerfConfig &config) const;

  /// The operand tiles of `config`, if the tensors filled them and all were
  /// staged once. Clients expect a config to be judged by that, however small
  /// their module.
  int64_t getNominalLdsBytes(const PerfConfig &config) const;

  int64_t getAvailableLdsBytes() const {
    return machine.target->family.ldsBytes;
  }
};

} // namespace pumice

#endif // PUMICE_SCHEDULE_KERNEL_H
