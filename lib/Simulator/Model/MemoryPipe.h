// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The time that one CU's vector memory path takes for each request: an address
// stage, a cache, and a link of fixed bandwidth and latency behind it.

#ifndef PUMICE_LIB_SIMULATOR_MODEL_MEMORYPIPE_H
#define PUMICE_LIB_SIMULATOR_MODEL_MEMORYPIPE_H

#include "Model/Machine.h"
#include "Trace.h"

namespace pumice::sim {

class MemoryPipe {
public:
  MemoryPipe(const Timing &timing, const Chip &chip, unsigned waveSize);

  /// When the next request can enter.
  uint64_t getOpenTime() const {
    uint64_t free = std::max(addressFree, linkFree);
    return free - std::min<uint64_t>(free, Timing::kMemoryBacklog);
  }

  /// Returns when the request is complete. Requests with different values of
  /// `owner` share no line.
  uint64_t serve(uint64_t now, Access access, const Step &step,
                 const uint64_t *lines, unsigned owner);

private:
  static constexpr unsigned kWays = 8;
  struct Way {
    uint64_t line = 0, filledAt = 0, lastUse = 0;
  };

  /// When `line` is in the cache, if it is asked for at `now`.
  uint64_t lookUp(uint64_t now, uint64_t line);

  Timing timing;
  unsigned lineBytes, waveSize;
  std::vector<std::array<Way, kWays>> sets;
  uint64_t addressFree = 0, linkFree = 0, uses = 0;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_SIMULATOR_MODEL_MEMORYPIPE_H
