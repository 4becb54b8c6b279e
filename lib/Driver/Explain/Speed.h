// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The opening of an explanation: the time, what bounds it, and what would help.

#ifndef PUMICE_LIB_DRIVER_EXPLAIN_SPEED_H
#define PUMICE_LIB_DRIVER_EXPLAIN_SPEED_H

#include "Memory.h"
#include "pumice/Verify/Simulator/Stats.h"

namespace pumice {

struct Findings {
  const LaunchFile &launch;
  const Places &places;
  std::vector<TensorAccess> accesses = {};
  /// None for a target that is not simulated.
  std::optional<sim::Stats> stats = {};
  /// By the model that ranks configs; 0 if that cannot tell.
  double estimatedMicroseconds = 0;
  /// The simulator's time without the config that was asked for.
  std::optional<double> unconfiguredMicroseconds = {};
  unsigned spilledRegisters = 0;
  /// All false for a module that is tiled already.
  bool isTunable = false, forbidsWorkspace = false;
  bool hasAttention = false, hasCostlyOps = false;
  /// The second is for f32 that is multiplied as three products of bf16.
  bool multipliesF32 = false, cutsF32 = false;
};

/// Sets the summary, the roofline, the usage and the advice.
void describeSpeed(const Findings &findings, Explanation &explanation);

} // namespace pumice

#endif // PUMICE_LIB_DRIVER_EXPLAIN_SPEED_H
