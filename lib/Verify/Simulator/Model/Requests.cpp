// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/Requests.h"

using namespace llvm;
using namespace pumice::sim;

Requests::Requests(const Dispatch &dispatch, const Occupancy &occupancy,
                   const Streams &streams, const WorkgroupTrace &trace)
    : ofLines(trace.waves.size()) {
  const Product &product = occupancy.product;
  uint64_t sharers = divideCeil(
      std::min(dispatch.workgroups, occupancy.getRound()), product.chiplets);
  auto reach = static_cast<uint64_t>(product.l2Mib * 0x1p20 / double(sharers));

  struct Seen {
    uint32_t request;
    /// The bytes that had been requested when it was last touched.
    uint64_t touched;
  };
  DenseMap<uint64_t, Seen> seen;
  uint64_t requested = 0;
  auto add = [&](uint64_t address, uint32_t instruction, float time) {
    Access access = dispatch.program.instructions[instruction]->access;
    // The low bits of a line's address are free.
    auto [entry, isNew] = seen.try_emplace(address | unsigned(access));
    Seen &line = entry->second;
    if (isNew || requested - line.touched > reach) {
      line.request = all.size();
      all.push_back({address, time, streams.find(instruction, address)});
      requested += streams.all[all.back().stream].bytes;
    }
    line.touched = requested;
    return line.request;
  };

  // The waves go on together, a few instructions at a time.
  constexpr size_t kStepsInTurn = 16;
  size_t turns = 1;
  for (const WaveTrace &wave : trace.waves)
    turns = std::max(turns, wave.steps.size() / kStepsInTurn);
  for (size_t turn = 0; turn < turns; ++turn)
    for (auto [wave, requests] : zip(trace.waves, ofLines))
      for (size_t index = turn * wave.steps.size() / turns;
           index < (turn + 1) * wave.steps.size() / turns; ++index) {
        const Step &step = wave.steps[index];
        for (unsigned i = 0; i < step.lines; ++i)
          requests.push_back(add(wave.lines[requests.size()], step.instruction,
                                 float(turn) / float(turns)));
      }
}
