// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What each instruction of a program costs the SIMD that issues it.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_ISSUECOSTS_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_ISSUECOSTS_H

#include "Dispatch.h"
#include "Model/Constants.h"

namespace pumice::sim {

/// In cycles from the instruction's issue.
struct IssueCost {
  /// Until its wave can issue again.
  uint32_t wave = 0;
  /// Until its port can: the vector or scalar unit, or the way to the LDS or to
  /// memory.
  uint32_t port = 0;
  /// Until the matrix or the transcendental unit beside that is free; or 0.
  uint32_t sideUnit = 0;
  /// Until its result can be used, if that does not depend on a queue.
  uint32_t result = 0;
};

std::vector<IssueCost> getIssueCosts(const Dispatch &dispatch,
                                     const Constants &constants);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_ISSUECOSTS_H
