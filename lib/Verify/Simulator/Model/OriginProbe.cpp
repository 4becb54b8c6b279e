// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/OriginProbe.h"

using namespace llvm;
using namespace pumice::sim;

/// Setting up a wave takes about as long as this many instructions.
static constexpr uint64_t kStartSteps = 32;
/// A slice takes a pass over the whole program.
static constexpr size_t kMaxSlices = 32;

OriginProbe::OriginProbe(const Dispatch &dispatch, const Options &given,
                         ArrayRef<ProbeTarget> targets)
    : dispatch(dispatch), options(given), group(dispatch, options),
      targets(targets) {
  options.sample = true;
  options.hazards = false;
  for (auto [index, target] : enumerate(targets))
    for (uint32_t instruction : target.instructions)
      targetOf[{instruction, target.slot}] = index;
}

std::vector<unsigned> OriginProbe::getWanted(unsigned wave,
                                             const Origins &origins) const {
  std::vector<unsigned> wanted;
  for (auto [index, target] : enumerate(targets))
    if (target.wave == wave && !target.instructions.empty() && !origins[index])
      wanted.push_back(index);
  return wanted;
}

const Slice &OriginProbe::getSlice(const std::vector<unsigned> &wanted) {
  if (auto known = slices.find(wanted); known != slices.end())
    return known->second;
  std::vector<uint32_t> accesses;
  for (unsigned index : wanted)
    append_range(accesses, targets[index].instructions);
  return slices.try_emplace(wanted, dispatch, accesses).first->second;
}

void OriginProbe::follow(Wave &wave, uint64_t maxSteps, Origins &origins) {
  std::vector<unsigned> wanted = getWanted(wave.index, origins);
  const Slice *slice = &getSlice(wanted);
  size_t left = wanted.size();
  for (uint64_t limit = steps + maxSteps;
       left && wave.state == Wave::State::Running && steps < limit; ++steps) {
    uint32_t from = wave.pc;
    slice->advance(wave);
    // A loop need not go on computing the addresses that are known.
    if (wave.pc <= from && left < wanted.size()) {
      wanted = getWanted(wave.index, origins);
      if (slices.size() < kMaxSlices || slices.contains(wanted))
        slice = &getSlice(wanted);
    }
    for (uint64_t line : wave.trace->lines) {
      auto found =
          targetOf.find({wave.current->index, dispatch.memory.getSlot(line)});
      if (found != targetOf.end() && !origins[found->second] &&
          targets[found->second].wave == wave.index) {
        origins[found->second] = line;
        --left;
      }
    }
    wave.trace->lines.clear();
  }
}

Origins OriginProbe::find(uint64_t workgroup, uint64_t maxSteps) {
  Origins origins(targets.size());
  WaveTrace trace;
  for (unsigned index = 0; index < dispatch.waves; ++index) {
    if (getWanted(index, origins).empty())
      continue;
    Wave &wave = group.startOneWave(workgroup, index);
    steps += kStartSteps;
    wave.trace = &trace;
    follow(wave, maxSteps, origins);
    wave.trace = nullptr;
  }
  return origins;
}
