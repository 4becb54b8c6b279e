// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds where the requests of tails and tickets are served.
//
// A tail reads what its group has written. That is in the reader's L2 if it was
// written on the same chiplet, and has not been pushed out by the rounds of
// workgroups since. Otherwise it is in the last-level cache, if it has lasted
// there. What no other workgroup has touched is cold.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_MERGETRAFFIC_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_MERGETRAFFIC_H

#include "Model/Caches.h"

namespace pumice::sim {

/// Adds the streams of the tails to `traffic`, which has those of the bodies.
void addMergeTraffic(const Dispatch &dispatch, const Options &options,
                     const Occupancy &occupancy, const Sampling &sampling,
                     Traffic &traffic);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_MERGETRAFFIC_H
