// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/OriginProbe.h"

using namespace llvm;
using namespace pumice::sim;

/// For one workgroup.
static constexpr uint64_t kMaxSteps = 100'000;

OriginProbe::OriginProbe(const Dispatch &dispatch, const Options &given,
                         ArrayRef<WorkgroupTrace> traces)
    : dispatch(dispatch), options(given), group(dispatch, options),
      accesses(Stream::getCount(dispatch)) {
  options.sample = true;
  options.hazards = false;
  // A few of a stream's instructions are enough, in case the first are masked.
  constexpr size_t kMaxAccesses = 8;
  for (const WorkgroupTrace &trace : traces) {
    const WaveTrace &wave = trace.waves.front();
    size_t line = 0;
    for (const Step &step : wave.steps) {
      if (!step.lines)
        continue;
      Stream stream(wave.lines[line],
                    dispatch.program.instructions[step.instruction]->access);
      line += step.lines;
      std::vector<uint32_t> &known = accesses[stream.getIndex()];
      if (stream.getSlot() >= GlobalMemory::kFirstBufferSlot &&
          known.size() < kMaxAccesses && !is_contained(known, step.instruction))
        known.push_back(step.instruction);
    }
  }
}

const Slice *OriginProbe::getSlice(const Origins &origins) {
  std::vector<unsigned> wanted;
  for (auto [stream, origin] : enumerate(origins))
    if (!origin && !accesses[stream].empty())
      wanted.push_back(stream);
  if (wanted.empty())
    return nullptr;
  if (auto known = slices.find(wanted); known != slices.end())
    return &known->second;
  std::vector<uint32_t> roots;
  for (unsigned stream : wanted)
    append_range(roots, accesses[stream]);
  return &slices.try_emplace(wanted, dispatch, roots).first->second;
}

Origins OriginProbe::find(uint64_t workgroup) {
  Origins origins(accesses.size());
  WaveTrace trace;
  Wave &wave = group.startFirstWave(workgroup);
  wave.trace = &trace;
  // Each stream that is found takes its address arithmetic out of the slice.
  const Slice *slice = getSlice(origins);
  for (uint64_t limit = steps + kMaxSteps;
       slice && wave.state == Wave::State::Running && steps < limit; ++steps) {
    slice->advance(wave);
    if (trace.lines.empty())
      continue;
    uint64_t line = trace.lines.front();
    trace.lines.clear();
    uint64_t &origin = origins[Stream(line, wave.current->access).getIndex()];
    if (!origin) {
      origin = line;
      slice = getSlice(origins);
    }
  }
  wave.trace = nullptr;
  return origins;
}
