// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Hazards/PendingLoads.h"

using namespace pumice::sim;

void PendingLoads::count(const Instruction &instruction, int change) {
  for (RegisterRange range : instruction.writes) {
    loads += change;
    for (unsigned i = 0; i < range.count; ++i)
      pending[range.first + i] += change * (range.halves & 0x0101);
  }
}

void PendingLoads::retire(unsigned queue, unsigned keep) {
  for (; queues[queue].size() > keep; ++retired[queue]) {
    count(*queues[queue].front(), -1);
    queues[queue].pop_front();
  }
}

void PendingLoads::issue(const Instruction &instruction, unsigned depth) {
  auto queue = static_cast<unsigned>(instruction.queue);
  queues[queue].push_back(&instruction);
  count(instruction, 1);
  // A full counter holds the wave back until the oldest operation is done.
  retire(queue, depth);
}

void PendingLoads::wait(const Instruction &instruction) {
  for (unsigned queue = 0; queue < kNumQueues; ++queue)
    retire(queue, instruction.waitCounts[queue]);
}

const Instruction *PendingLoads::findLoad(unsigned reg, uint16_t halves,
                                          Queue except) const {
  for (const auto &queue : queues)
    for (const Instruction *load : queue)
      for (RegisterRange range : load->writes)
        if (load->queue != except && reg - range.first < range.count &&
            (range.halves & halves))
          return load;
  return nullptr;
}

std::optional<PendingLoads::Conflict>
PendingLoads::findConflict(const Instruction &instruction) const {
  // A load may overwrite the result of one that is sure to finish before it.
  Queue ordered = instruction.writesInOrder ? instruction.queue : Queue::None;
  for (bool isWrite : {false, true})
    for (RegisterRange range : isWrite ? instruction.writes : instruction.reads)
      for (unsigned i = 0; i < range.count; ++i) {
        unsigned reg = range.first + i;
        if (!(pending[reg] & range.halves))
          continue;
        if (const Instruction *load =
                findLoad(reg, range.halves, isWrite ? ordered : Queue::None))
          return Conflict{reg, isWrite, load};
      }
  return std::nullopt;
}
