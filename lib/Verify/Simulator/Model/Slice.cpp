// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/Slice.h"

#include "Model/Constants.h"

#include <bitset>

using namespace llvm;
using namespace pumice::sim;

using RegisterSet = std::bitset<kNumRegisters>;

/// Values that come through these are data, and are left undefined.
static bool isSkipped(const Instruction &instruction) {
  return instruction.unit == Unit::Matrix || instruction.unit == Unit::Lds;
}

/// Marks the branches, `accesses`, and the instructions that their conditions
/// and addresses come from.
static BitVector findSlice(const Program &program,
                           ArrayRef<uint32_t> accesses) {
  size_t size = program.instructions.size();
  BitVector slice(size);
  for (uint32_t index : accesses)
    slice.set(index);
  std::vector<RegisterSet> liveBefore(size);
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t index = size; index-- > 0;) {
      const Instruction &instruction = *program.instructions[index];
      RegisterSet live;
      for (uint32_t next : program.getSuccessors(index))
        live |= liveBefore[next];
      bool matters = slice[index] || instruction.unit == Unit::Branch ||
                     !instruction.fallsThrough;
      for (RegisterRange range : instruction.writes)
        for (unsigned i = 0; i < range.count; ++i) {
          matters |= live[range.first + i];
          if (range.halves == RegisterRange::Both)
            live.reset(range.first + i);
        }
      if (matters && !isSkipped(instruction)) {
        slice.set(index);
        // What a store or an atomic reads first is its data.
        bool hasData = instruction.unit == Unit::Memory &&
                       instruction.access != Access::Read;
        for (RegisterRange range : drop_begin(instruction.reads, hasData))
          for (unsigned i = 0; i < range.count; ++i)
            live.set(range.first + i);
      }
      changed |= live != liveBefore[index];
      liveBefore[index] = live;
    }
  }
  return slice;
}

Slice::Slice(const Dispatch &dispatch, ArrayRef<uint32_t> accesses)
    : program(dispatch.program), hops(program.instructions.size()) {
  BitVector slice = findSlice(program, accesses);
  auto issue = static_cast<unsigned>(Constants::get(*dispatch.chip).issue);
  for (size_t index = hops.size(); index-- > 0;) {
    const Instruction &instruction = *program.instructions[index];
    hops[index] = slice[index] ? Hop{uint32_t(index), 0} : hops[index + 1];
    hops[index].cycles +=
        instruction.unit == Unit::Matrix ? instruction.cycles : issue;
  }
}
