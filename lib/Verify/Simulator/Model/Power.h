// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The clock that a launch runs at, if it is repeated for long enough.
//
// A chip lowers its clock until it keeps to its power limit. That saves power
// in two ways: the same energy is spread over more time, and down to a floor
// the voltage falls, and with its square the energy of all that the shader
// clock drives. So at the limit, saving cycles buys little, and saving energy
// much.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_POWER_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_POWER_H

#include "Model/Constants.h"
#include "Model/Workload.h"

namespace pumice::sim {

struct Duration {
  /// Of the grid, and of the whole launch.
  double cycles, nanoseconds;
};

/// The highest frequency at which the launch keeps to the product's limit.
/// `l2Bytes` pass between the CUs and the L2s.
double
findGigahertz(const Workload &workload, const Constants &constants,
              double l2Bytes,
              llvm::function_ref<Duration(double gigahertz)> getDuration);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_POWER_H
