// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All that the time model knows of a launch. None of it depends on a constant
// that can be changed, so one Workload serves any number of estimates.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_WORKLOAD_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_WORKLOAD_H

#include "Model/Caches.h"

namespace pumice::sim {

/// Executions of the instructions that write an L2 back, and of those that
/// invalidate the caches at agent scope.
struct Fences {
  double writeBacks = 0, invalidations = 0;
};

struct Workload {
  /// `sampling` must have its traces.
  Workload(const Launch &launch, const Dispatch &dispatch,
           const Options &options, const Occupancy &occupancy,
           Sampling &sampling);

  const Dispatch &dispatch;
  const Occupancy &occupancy;
  const Sampling &sampling;
  Traffic traffic;
  /// For each sample.
  std::vector<Fences> fences;
  /// Scaled to the whole launch.
  Counters counters;
  std::vector<double> executions;
  double matrixOperations = 0;
  /// The size of the instructions that are executed at all.
  uint64_t codeBytes = 0;
  /// The bytes of each output that is cleared before the launch.
  std::vector<uint64_t> prefills;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_WORKLOAD_H
