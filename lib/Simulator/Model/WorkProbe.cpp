// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/WorkProbe.h"

#include "Model/Machine.h"
#include "Workgroup.h"

#include <bitset>

using namespace llvm;
using namespace pumice::sim;

/// The most workgroups, and about the most instructions, that are probed.
static constexpr uint64_t kMaxProbes = 16384, kStepBudget = 2'000'000;

using RegisterSet = std::bitset<kNumRegisters>;

/// Values that come through these are data, and are left undefined.
static bool isSkipped(const Instruction &instruction) {
  return instruction.unit == Unit::Matrix || instruction.unit == Unit::Lds;
}

/// Marks the branches and the instructions that their conditions come from.
static BitVector findControlSlice(const Program &program) {
  size_t size = program.instructions.size();
  BitVector slice(size);
  std::vector<RegisterSet> liveBefore(size);
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t index = size; index-- > 0;) {
      const Instruction &instruction = *program.instructions[index];
      RegisterSet live;
      for (uint32_t next : program.getSuccessors(index))
        live |= liveBefore[next];
      bool matters =
          instruction.unit == Unit::Branch || !instruction.fallsThrough;
      for (RegisterRange range : instruction.writes)
        for (unsigned i = 0; i < range.count; ++i) {
          matters |= live[range.first + i];
          if (range.halves == RegisterRange::Both)
            live.reset(range.first + i);
        }
      if (matters && !isSkipped(instruction)) {
        slice.set(index);
        for (RegisterRange range : instruction.reads)
          for (unsigned i = 0; i < range.count; ++i)
            live.set(range.first + i);
      }
      changed |= live != liveBefore[index];
      liveBefore[index] = live;
    }
  }
  return slice;
}

namespace {
/// From some instruction, the way to the next one of the slice.
struct Hop {
  uint32_t to = 0;
  uint64_t length = 0;
};
} // namespace

static std::vector<Hop> planHops(const Dispatch &dispatch) {
  const Program &program = dispatch.program;
  BitVector slice = findControlSlice(program);
  unsigned issue = Timing::get(*dispatch.chip).issue;
  std::vector<Hop> hops(program.instructions.size());
  for (size_t index = hops.size(); index-- > 0;) {
    const Instruction &instruction = *program.instructions[index];
    hops[index] = slice[index] ? Hop{uint32_t(index), 0} : hops[index + 1];
    hops[index].length +=
        instruction.unit == Unit::Matrix ? instruction.cycles : issue;
  }
  return hops;
}

std::vector<uint64_t> pumice::sim::probeLengths(const Dispatch &dispatch,
                                                const Options &options) {
  Options readOnly = options;
  readOnly.sample = true;
  readOnly.hazards = false;
  Workgroup group(dispatch, readOnly);
  std::vector<Hop> hops = planHops(dispatch);
  uint64_t steps = 0;
  auto probe = [&](uint64_t id) -> std::optional<uint64_t> {
    Wave &wave = group.startFirstWave(id);
    uint64_t length = 0, limit = steps + kStepBudget;
    while (wave.state == Wave::State::Running && ++steps < limit) {
      Hop hop = hops[wave.pc];
      length += hop.length;
      wave.pc = hop.to + 1;
      wave.current = dispatch.program.instructions[hop.to].get();
      wave.current->execute(wave);
    }
    if (wave.state != Wave::State::Ended)
      return std::nullopt;
    return length;
  };

  // Where the probe cannot follow the kernel, all count as equally long.
  std::vector<uint64_t> lengths;
  uint64_t count = std::min(dispatch.workgroups, kMaxProbes);
  constexpr uint64_t kTrials = 4;
  for (uint64_t i = 0; i < kTrials; ++i)
    if (count == 1 || !probe((scatter(i) >> 32) % dispatch.workgroups))
      return {1};
  count = std::clamp<uint64_t>(kTrials * kStepBudget / steps, 1, count);
  for (uint64_t i = 0; i < count; ++i) {
    std::optional<uint64_t> length =
        probe(getProbedWorkgroup(i, count, dispatch.workgroups));
    if (!length)
      return {1};
    lengths.push_back(*length);
  }
  return lengths;
}
