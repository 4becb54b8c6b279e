// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The time that one CU's vector memory path takes for each instruction.
//
// Instructions queue for the CU's cache, which takes them in order. A line that
// misses holds its place there until it has arrived, so the cache's size limits
// the bytes in flight. Behind the cache are the L2, the fabric and main memory.
// The other CUs are taken to do the same at the same time, so this one gets its
// share of the bandwidth of each.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_MEMORYPIPE_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_MEMORYPIPE_H

#include "Model/Machine.h"
#include "Model/Workload.h"

#include <deque>

namespace pumice::sim {

/// What has become of a Requests::Request in one CU.
struct LineState {
  unsigned stream;
  /// Its number among the lines that the cache has taken, from 1.
  uint64_t serial = 0;
  /// When it arrives, or when its last atomic update ends.
  double ready = 0;
};

class MemoryPipe {
public:
  MemoryPipe(const Workload &workload, const Machine &machine, Crowd crowd);

  /// When the queue has room for another instruction.
  uint64_t getOpenTime() const { return starts[served % starts.size()]; }

  /// Returns when the instruction is complete. `lines` are its addresses, and
  /// `requests` their places in `states`.
  uint64_t serve(uint64_t now, const Instruction &instruction, const Step &step,
                 const uint64_t *lines, const uint32_t *requests,
                 llvm::MutableArrayRef<LineState> states);

  /// Returns when a write-back or an invalidation is complete. `l2Open` is when
  /// the workgroup's last one has had its turn; for those of others, see
  /// Arrivals.h.
  uint64_t fence(uint64_t now, const Instruction &instruction, double &l2Open);

  /// As in UnitTime.
  double busyCycles = 0, atomicCycles = 0;
  uint64_t l2Bytes = 0;

private:
  /// What a request of one Stream takes, in cycles.
  struct Costs {
    unsigned bytes;
    /// Of this CU's share of each bandwidth.
    double l2, fabric, memory, atomic;
    /// What it waits for beyond the L2.
    double latency;
    /// Until the other workgroups have had their turns at an atomic's line.
    double turn;
    /// What an agent-scope store waits for beyond the L2.
    double writeThrough;
  };

  double getBusyCycles(const Instruction &instruction, unsigned lines) const;
  double getConflictCycles(llvm::ArrayRef<uint64_t> lines) const;
  /// Takes a place in the cache at `now`, which it delays until there is one.
  /// Returns when the line has come from the L2.
  double fetch(double &now, const Costs &costs, double conflict,
               LineState &state);

  Machine machine;
  const Constants &constants;
  unsigned waveSize, channels, interleaveBits;
  bool isGfx9;
  std::vector<Costs> streams;

  /// When the latest instructions left the queue.
  std::vector<uint64_t> starts;
  uint64_t served = 0;
  /// The lines in flight, oldest first, and the sum of their work.
  struct Flight {
    double arrival, work;
  };
  std::deque<Flight> flights;
  double workInFlight = 0;
  /// The lines that the cache holds, and that it has taken so far.
  uint64_t capacity, taken = 0;
  double cacheFree = 0, l2Free = 0, fabricFree = 0, memoryFree = 0;
  double atomicFree = 0, atomicsDone = 0, storesDone = 0;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_MEMORYPIPE_H
