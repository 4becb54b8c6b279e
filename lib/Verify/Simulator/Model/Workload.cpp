// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/Workload.h"

#include "Model/MergeTraffic.h"

using namespace llvm;
using namespace pumice::sim;

Workload::Workload(const Launch &launch, const Dispatch &dispatch,
                   const Options &options, const Occupancy &occupancy,
                   Sampling &sampling)
    : dispatch(dispatch), occupancy(occupancy), sampling(sampling),
      executions(dispatch.program.instructions.size()) {
  sampling.digest(options, occupancy);
  traffic = findTraffic(dispatch, options, occupancy, sampling);
  if (!sampling.merges.empty())
    addMergeTraffic(dispatch, options, occupancy, sampling, traffic);
  for (uint64_t Counters::*counter : kAllCounters)
    counters.*counter = std::llround(sampling.sumOverGrid([&](unsigned sample) {
      return double(sampling.traces[sample].counters.*counter);
    }));
  for (auto [trace, weight] : zip(sampling.traces, sampling.getAverage())) {
    Fences &own = fences.emplace_back();
    for (const WaveTrace &wave : trace.waves)
      for (const Step &step : wave.steps) {
        executions[step.instruction] += weight * double(dispatch.workgroups);
        unsigned effects =
            dispatch.program.instructions[step.instruction]->effects;
        own.writeBacks += (effects & Effect::WriteBack) != 0;
        own.invalidations += (effects & Effect::InvalidateOuter) != 0;
      }
  }
  for (auto [instruction, count] :
       zip(dispatch.program.instructions, executions)) {
    codeBytes += count > 0 ? instruction->size : 0;
    matrixOperations += count * double(instruction->getMatrixOperations());
  }

  for (const Buffer &buffer : launch.buffers) {
    uint64_t size = buffer.syntheticSize.value_or(buffer.bytes.size());
    if (buffer.isPrefilled)
      prefills.push_back(size == Buffer::kUnknownSize ? 0 : size);
  }
}
