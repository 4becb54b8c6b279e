// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/Slice.h"

#include "Model/Constants.h"
#include "Tickets.h"

#include <bitset>

using namespace llvm;
using namespace pumice::sim;

using RegisterSet = std::bitset<kNumRegisters>;

/// Values that come through these are data, and are left undefined.
static bool isSkipped(const Instruction &instruction) {
  return instruction.unit == Unit::Matrix || instruction.unit == Unit::Lds;
}

/// Marks the branches, `accesses`, and the instructions that their conditions
/// and addresses come from. Data is followed through those in `exact`.
static BitVector findSlice(const Program &program, ArrayRef<uint32_t> accesses,
                           const BitVector &exact) {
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
      if (matters && (exact[index] || !isSkipped(instruction))) {
        slice.set(index);
        // What a store or an atomic reads first is its data.
        bool hasData = instruction.unit == Unit::Memory &&
                       instruction.access != Access::Read && !exact[index];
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

/// The LDS instructions that can follow one of `starts`.
static SmallVector<uint32_t> findLaterLds(const Program &program,
                                          SmallVector<uint32_t> starts,
                                          bool passesBarriers) {
  SmallVector<uint32_t> found;
  BitVector seen(program.instructions.size());
  while (!starts.empty())
    for (uint32_t next : program.getSuccessors(starts.pop_back_val())) {
      const Instruction &instruction = *program.instructions[next];
      if (seen[next] || (instruction.signalsBarrier && !passesBarriers))
        continue;
      seen.set(next);
      starts.push_back(next);
      if (instruction.unit == Unit::Lds)
        found.push_back(next);
    }
  return found;
}

Slice Slice::withTickets(const Dispatch &dispatch) {
  const Program &program = dispatch.program;
  SmallVector<uint32_t> accesses;
  BitVector exact(program.instructions.size());
  for (const InstructionPtr &instruction : program.instructions)
    if (mayTakeTicket(*instruction)) {
      accesses.push_back(instruction->index);
      exact.set(instruction->index);
    }
  for (uint32_t index : findLaterLds(program, accesses, true))
    exact.set(index);
  // What a wave writes before its next barrier is taken to be the ticket.
  append_range(accesses, findLaterLds(program, accesses, false));
  return {dispatch, findSlice(program, accesses, exact)};
}

Slice::Slice(const Dispatch &dispatch, ArrayRef<uint32_t> accesses)
    : Slice(dispatch,
            findSlice(dispatch.program, accesses,
                      BitVector(dispatch.program.instructions.size()))) {}

Slice::Slice(const Dispatch &dispatch, const BitVector &slice)
    : program(dispatch.program), hops(program.instructions.size()) {
  auto issue = static_cast<unsigned>(Constants::get(*dispatch.chip).issue);
  for (size_t index = hops.size(); index-- > 0;) {
    const Instruction &instruction = *program.instructions[index];
    hops[index] = slice[index] ? Hop{uint32_t(index), 0} : hops[index + 1];
    hops[index].cycles +=
        instruction.unit == Unit::Matrix ? instruction.cycles : issue;
  }
}
