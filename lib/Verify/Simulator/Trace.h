// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a workgroup did, in as much detail as the time model needs to replay
// it.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_TRACE_H
#define PUMICE_LIB_VERIFY_SIMULATOR_TRACE_H

#include "pumice/Verify/Simulator/Stats.h"

namespace pumice::sim {

inline constexpr uint64_t Counters::*kAllCounters[] = {
    &Counters::matrix,
    &Counters::valu,
    &Counters::salu,
    &Counters::lds,
    &Counters::vmem,
    &Counters::total,
    &Counters::barriers,
    &Counters::ldsBytesMoved,
    &Counters::ldsConflictCycles,
    &Counters::globalBytesRead,
    &Counters::globalBytesWritten,
    &Counters::matrixCycles};
static_assert(std::size(kAllCounters) * sizeof(uint64_t) == sizeof(Counters));

struct Step {
  uint32_t instruction = 0;
  /// The time in the LDS, and the part of it that is due to bank conflicts.
  uint16_t ldsCycles = 0, conflictCycles = 0;
  /// How many of the trace's next `lines` a vector memory instruction touches.
  uint16_t lines = 0;
  /// The most lanes of an atomic that update one address, and so take turns.
  uint16_t turns = 0;

  bool operator==(const Step &) const = default;
};

/// Stores and atomics pass the first cache, in requests of this size.
inline constexpr unsigned kWriteRequestBytes = 64;

struct WaveTrace {
  std::vector<Step> steps;
  /// The addresses of cache lines, or of write requests.
  std::vector<uint64_t> lines;
};

struct WorkgroupTrace {
  std::vector<WaveTrace> waves;
  Counters counters;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_TRACE_H
