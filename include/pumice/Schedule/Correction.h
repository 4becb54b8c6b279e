// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The analytic model finds the few dozen good configs among thousands, but
// often misorders those. So a small neural network, fitted to their times,
// gives a factor on each estimate. It sees the model's own terms and the shape
// of the schedule, and no extent of the problem.

#ifndef PUMICE_SCHEDULE_CORRECTION_H
#define PUMICE_SCHEDULE_CORRECTION_H

#include "pumice/Schedule/Estimate.h"

namespace pumice {

/// How many of the best configs the network has been fitted to reorder.
inline constexpr size_t kCorrectedConfigs = 48;

inline constexpr size_t kNumTraits = 66;

/// The network's inputs. `estimate` is that of `schedule`, which fits.
SmallVector<double, kNumTraits> getTraits(const Schedule &schedule,
                                          const Estimate &estimate);

/// The factor on the estimate's cycles.
double getCorrection(const Schedule &schedule, const Estimate &estimate);

} // namespace pumice

#endif // PUMICE_SCHEDULE_CORRECTION_H
