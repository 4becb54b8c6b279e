// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Isa/PollingLoops.h"

#include <bitset>

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

using RegisterSet = std::bitset<kNumRegisters>;
using Body = SmallVector<const sim::Instruction *>;

/// A loop that only waits is far shorter.
static constexpr size_t kMaxBody = 64;

static RegisterSet getSet(ArrayRef<RegisterRange> ranges) {
  RegisterSet set;
  for (RegisterRange range : ranges)
    for (unsigned i = 0; i < range.count; ++i)
      set.set(range.first + i);
  return set;
}

/// The instructions from `start` up to `branch`. Empty unless that is the only
/// way to go.
static Body findBody(const Program &program, uint32_t start, uint32_t branch) {
  Body body;
  for (uint32_t index = start; index != branch;) {
    SmallVector<uint32_t, 2> next = program.getSuccessors(index);
    if (next.size() != 1 || body.size() == kMaxBody)
      return {};
    body.push_back(program.instructions[index].get());
    index = next.front();
  }
  return body;
}

static bool polls(const Body &body, const sim::Instruction &branch) {
  const sim::Instruction *load = nullptr;
  RegisterSet written, loaded;
  for (const sim::Instruction *instruction : body) {
    RegisterSet writes = getSet(instruction->writes);
    written |= writes;
    if (is_contained({Unit::ScalarMemory, Unit::Memory, Unit::Lds,
                      Unit::Barrier, Unit::Matrix},
                     instruction->unit)) {
      if (load || !(instruction->effects & Effect::CoherentLoad))
        return false;
      load = instruction;
    }
    if (instruction == load || (getSet(instruction->reads) & loaded).any())
      loaded |= writes;
    else
      loaded &= ~writes;
  }
  // Lanes that have seen their flag drop out.
  written.reset(kExec).reset(kExec + 1);
  return load && (getSet(load->reads) & written).none() &&
         (getSet(branch.reads) & loaded).any();
}

void pumice::sim::markPollingLoops(Program &program) {
  if (!(program.effects & Effect::CoherentLoad))
    return;
  for (InstructionPtr &branch : program.instructions) {
    SmallVector<uint32_t, 2> next = program.getSuccessors(branch->index);
    if (next.size() == 2)
      for (unsigned stay : {0, 1})
        if (polls(findBody(program, next[stay], branch->index), *branch))
          branch->pollExit = next[1 - stay];
  }
}
