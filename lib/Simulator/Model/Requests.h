// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Sorts the memory accesses of a traced workgroup into those that it may have
// to share with the rest of the chip, and those that it has just made itself.
//
// A line that the workgroup comes back to before it has gone through its share
// of the L2 is sure to be there. Any other access is a request, whose fate
// depends on what other workgroups do; see Caches.h.

#ifndef PUMICE_LIB_SIMULATOR_MODEL_REQUESTS_H
#define PUMICE_LIB_SIMULATOR_MODEL_REQUESTS_H

#include "Model/Occupancy.h"
#include "Trace.h"

namespace pumice::sim {

/// The reads, the writes or the atomic updates of one buffer.
class Stream {
public:
  Stream(uint64_t address, Access access)
      : index((address >> GlobalMemory::kSlotBits) * 3 + unsigned(access)) {}
  explicit Stream(unsigned index) : index(index) {}

  static unsigned getCount(const Dispatch &dispatch) {
    return dispatch.memory.getRegions().size() * 3;
  }
  unsigned getIndex() const { return index; }
  unsigned getSlot() const { return index / 3; }
  Access getAccess() const { return Access(index % 3); }
  /// The size of a request.
  unsigned getBytes(const Chip &chip) const {
    return getAccess() == Access::Read ? chip.getCacheLineBytes()
                                       : kWriteRequestBytes;
  }

private:
  unsigned index;
};

struct Requests {
  struct Request {
    uint64_t address;
    /// From 0 at the workgroup's start to 1 at its end.
    float time;
    Stream stream;
  };

  Requests(const Dispatch &dispatch, const Occupancy &occupancy,
           const WorkgroupTrace &trace);

  /// In the order of time.
  std::vector<Request> all;
  /// For each line of each wave's trace, the request in `all` that brought it.
  std::vector<std::vector<uint32_t>> ofLines;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_SIMULATOR_MODEL_REQUESTS_H
