// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs a grid whose workgroups merge, on all chiplets together.
//
// A job that has ended keeps its place while it waits in two queues: at its L2
// for the write-back of its release, and at the line of its counter. The last
// to be served there waits at its L2 again for its acquire, and then runs the
// counter's tail in that place. A job's own time has what these take with
// nobody in front, so only the wait for others is added.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_ARRIVALS_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_ARRIVALS_H

#include "Model/Dealer.h"

namespace pumice::sim {

/// The cycles from the first body's start to the end of the last tail.
double runArrivals(const Workload &workload, const Machine &machine,
                   double overlap, Dealer::Pace pace);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_ARRIVALS_H
