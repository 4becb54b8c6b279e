// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Sorts the memory accesses of a traced workgroup into those that it may have
// to share with the rest of the chip, and those that it has just made itself.
//
// A line that the workgroup comes back to before it has gone through its share
// of the L2 is sure to be there. Any other access is a request, whose fate
// depends on what other workgroups do; see Caches.h.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_REQUESTS_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_REQUESTS_H

#include "Model/Occupancy.h"
#include "Model/Streams.h"

namespace pumice::sim {

struct Requests {
  struct Request {
    uint64_t address;
    /// From 0 at the workgroup's start to 1 at its end.
    float time;
    unsigned stream;
  };

  Requests(const Dispatch &dispatch, const Occupancy &occupancy,
           const Streams &streams, const WorkgroupTrace &trace);

  /// In the order of time.
  std::vector<Request> all;
  /// For each line of each wave's trace, the request in `all` that brought it.
  std::vector<std::vector<uint32_t>> ofLines;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_REQUESTS_H
