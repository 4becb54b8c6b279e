// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Replays a workgroup's trace on one unit, cycle-approximately.
//
// Waves issue in order. An instruction issues once its operands, its wait or
// barrier, and its part of the SIMD allow; among the waves that could, that of
// the highest priority and then the oldest goes first.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_UNITMODEL_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_UNITMODEL_H

#include "Model/IssueCosts.h"
#include "Model/Machine.h"
#include "Model/Workload.h"

namespace pumice::sim {

struct UnitTime {
  /// Until the last wave has ended.
  uint64_t cycles = 0;
  /// The rest are sums over all waves.
  uint64_t waveCycles = 0;
  std::array<uint64_t, kNumStalls> stalls = {};
  std::vector<uint64_t> stallsByInstruction;
  /// The cycles for which the vector units, the LDS and the CUs' caches are
  /// busy, and for which atomics are under way.
  uint64_t vectorCycles = 0, ldsCycles = 0, cacheCycles = 0, atomicCycles = 0;
  /// Between those caches and the L2.
  uint64_t l2Bytes = 0;
};

/// The time for `crowd.onUnit` copies of a sample that start together, and for
/// `waiting` more, each of which starts when another has ended.
UnitTime replay(const Workload &workload, const Machine &machine,
                llvm::ArrayRef<IssueCost> costs, unsigned sample, Crowd crowd,
                unsigned waiting = 0);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_UNITMODEL_H
