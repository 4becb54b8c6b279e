// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Follows gfx1250's XCNT, to find a register that is overwritten while a memory
// instruction may still need it.
//
// A wave goes on while its addresses are translated. If a page is missing, the
// instruction is replayed and reads its registers again, and so are those
// behind it, which an atomic must not be. The rules are those of LLVM's
// SIInsertWaitcnts and SIMemoryLegalizer (llvm#168852).

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_PENDINGTRANSLATIONS_H
#define PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_PENDINGTRANSLATIONS_H

#include "Hazards/PendingLoads.h"

#include <bitset>

namespace pumice::sim {

class PendingTranslations {
public:
  struct Conflict {
    /// None if the instruction is an atomic that could run twice.
    std::optional<unsigned> reg;
    const Instruction *access;
  };

  /// Takes each instruction of the wave, before it is issued.
  std::optional<Conflict> step(const Instruction &instruction,
                               const PendingLoads &counters);

private:
  struct Entry {
    const Instruction *instruction;
    /// The place in its queue.
    uint64_t number;
  };

  std::optional<Conflict> findOverwritten(const Instruction &instruction);
  void dropCompleted(const PendingLoads &counters);
  void keepNewest(unsigned count);

  std::deque<Entry> entries;
  /// At least the registers that `entries` read.
  std::bitset<kNumRegisters> sources;
  bool followsWait = false;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_PENDINGTRANSLATIONS_H
