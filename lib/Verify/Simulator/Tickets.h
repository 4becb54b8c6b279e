// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A sample writes nothing, so its atomics would all find a counter at its start
// and no workgroup would ever be the last to arrive. With these it counts, in a
// copy of the workspace's counters.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_TICKETS_H
#define PUMICE_LIB_VERIFY_SIMULATOR_TICKETS_H

#include "Isa/Instruction.h"
#include "pumice/Verify/Simulator/Stats.h"

#include "llvm/ADT/DenseMap.h"

namespace pumice::sim {

/// Whether it takes a ticket, if its address is in the workspace.
inline bool mayTakeTicket(const Instruction &instruction) {
  return instruction.access == Access::Atomic &&
         (instruction.effects & Effect::Observes);
}

struct Tickets {
  /// A workgroup's first update of a counter.
  struct Taken {
    uint64_t address, value;
    unsigned wave;
    bool compares;
    /// Wave::steps, and what the workgroup had done by then.
    uint64_t step;
    Counters done;
  };

  /// By address. Any other counter has the value that it is loaded with.
  llvm::DenseMap<uint64_t, uint64_t> counters;
  llvm::SmallVector<Taken, 2> taken;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_TICKETS_H
