// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Follows one wave's wait counters, to find a register that is used while a
// load into it may still be under way.
//
// The simulator moves data at once. Hardware does not, and does not hold back
// the use either, so only a wait proves that the data has come.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_PENDINGLOADS_H
#define PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_PENDINGLOADS_H

#include "Isa/Instruction.h"

#include <deque>

namespace pumice::sim {

class PendingLoads {
public:
  struct Conflict {
    unsigned reg;
    bool isWrite;
    const Instruction *load;
  };

  /// A register of `instruction` that an unretired load fills.
  std::optional<Conflict> check(const Instruction &instruction) const {
    return loads ? findConflict(instruction) : std::nullopt;
  }

  /// Enters a memory operation in its queue, which holds `depth`.
  void issue(const Instruction &instruction, unsigned depth);
  void wait(const Instruction &instruction);

  /// The operations of a queue are numbered from 0, and retire in that order.
  uint64_t countIssued(Queue queue) const {
    return countRetired(queue) + queues[unsigned(queue)].size();
  }
  uint64_t countRetired(Queue queue) const { return retired[unsigned(queue)]; }

private:
  std::optional<Conflict> findConflict(const Instruction &instruction) const;
  const Instruction *findLoad(unsigned reg, uint16_t halves,
                              Queue except) const;
  void retire(unsigned queue, unsigned keep);
  void count(const Instruction &instruction, int change);

  std::array<std::deque<const Instruction *>, kNumQueues> queues;
  std::array<uint64_t, kNumQueues> retired = {};
  /// For each register, the loads into its low half and into its high half.
  std::array<uint16_t, kNumRegisters> pending = {};
  int loads = 0;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_HAZARDS_PENDINGLOADS_H
