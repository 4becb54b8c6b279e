// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/WorkProbe.h"

#include "Model/Slice.h"
#include "Workgroup.h"

using namespace llvm;
using namespace pumice::sim;

/// The most workgroups, and about the most instructions, that are probed.
static constexpr uint64_t kMaxProbes = 16384, kStepBudget = 2'000'000;

std::vector<uint64_t> pumice::sim::probeLengths(const Dispatch &dispatch,
                                                const Options &options) {
  Options readOnly = options;
  readOnly.sample = true;
  readOnly.hazards = false;
  Workgroup group(dispatch, readOnly);
  Slice slice(dispatch);
  uint64_t steps = 0;
  auto probe = [&](uint64_t id) -> std::optional<uint64_t> {
    Wave &wave = group.startOneWave(id, 0);
    uint64_t length = 0, limit = steps + kStepBudget;
    while (wave.state == Wave::State::Running && ++steps < limit)
      length += slice.advance(wave);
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
