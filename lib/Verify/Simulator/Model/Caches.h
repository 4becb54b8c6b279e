// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds how much of a launch's traffic stays in the L2s, how much in the
// last-level cache, and how much goes to main memory.
//
// That depends on which workgroups share lines, whether they are on one
// chiplet, and how far apart in time. Tracing them all would take minutes. But
// a workgroup mostly does what a traced one does, with each Stream shifted,
// and OriginProbe finds the shifts. So the first few thousand workgroups are
// dealt to the chiplets in turn, and their shifted requests go through caches
// that drop the least recently used line. Only every p-th line is followed,
// and counts p times.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_CACHES_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_CACHES_H

#include "Model/Sampling.h"

namespace pumice::sim {

struct StreamTraffic {
  /// The bytes of the whole launch's requests.
  double bytes = 0;
  /// The shares of them that leave an L2, and that reach main memory.
  double toFabric = 0, toMemory = 0;
  /// The shares that wait for the last-level cache, and for main memory. A
  /// request for a line that is already on its way waits, but moves nothing.
  double awaitsLastLevel = 0, awaitsMemory = 0;
  /// The workgroups that run at once and start at one place of the buffer.
  double sharers = 1;
};

struct Traffic {
  /// For each Stream.
  std::vector<StreamTraffic> streams;

  double getFabricBytes() const;
  double getMemoryBytes() const;
};

Traffic findTraffic(const Dispatch &dispatch, const Options &options,
                    const Occupancy &occupancy, const Sampling &sampling);

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_CACHES_H
