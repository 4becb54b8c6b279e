// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/Streams.h"

#include "Model/WorkProbe.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;
using namespace pumice::sim;

/// The workgroups that are compared, and the instructions that each may take.
static constexpr uint64_t kTrials = 7, kTrialSteps = 50'000;
/// Masks at the edges of a tensor make instructions seem to move apart, so
/// there is a limit to the streams of one kind.
static constexpr unsigned kMaxOfAKind = 4;
/// A stream has several to probe, in case the first are masked.
static constexpr size_t kMaxProbed = 8;

/// A target for each instruction and each buffer that it touches.
static std::vector<ProbeTarget> listAccesses(const GlobalMemory &memory,
                                             ArrayRef<WorkgroupTrace> traces) {
  std::vector<ProbeTarget> accesses;
  DenseSet<std::pair<uint32_t, unsigned>> seen;
  for (const WorkgroupTrace &trace : traces)
    for (auto [index, wave] : enumerate(trace.waves)) {
      ArrayRef<uint64_t> lines = wave.lines;
      for (const Step &step : wave.steps) {
        unsigned last = UINT_MAX;
        for (uint64_t line : lines.take_front(step.lines)) {
          unsigned slot = memory.getSlot(line);
          if (slot != std::exchange(last, slot) &&
              seen.insert({step.instruction, slot}).second)
            accesses.push_back({unsigned(index), slot, {step.instruction}});
        }
        lines = lines.drop_front(step.lines);
      }
    }
  return accesses;
}

/// How many more times two accesses moved alike between trials than not.
static int compareMoves(ArrayRef<Origins> trials, size_t a, size_t b) {
  int score = 0;
  for (auto [from, to] : zip(trials, drop_begin(trials)))
    if (from[a] && to[a] && from[b] && to[b])
      score += to[a] - from[a] == to[b] - from[b] ? 1 : -1;
  return score;
}

/// One that has no instructions yet.
static Stream makeStream(const Dispatch &dispatch, const ProbeTarget &target) {
  Access access =
      dispatch.program.instructions[target.instructions.front()]->access;
  return {access,
          access == Access::Read ? dispatch.chip->getCacheLineBytes()
                                 : kWriteRequestBytes,
          {target.wave, target.slot, {}}};
}

Streams::Streams(const Dispatch &dispatch, const Options &options,
                 ArrayRef<WorkgroupTrace> traces)
    : dispatch(dispatch) {
  std::vector<ProbeTarget> accesses = listAccesses(dispatch.memory, traces);
  OriginProbe probe(dispatch, options, accesses);
  std::vector<Origins> trials;
  uint64_t count = std::min(dispatch.workgroups, kTrials);
  for (uint64_t i = 0; i < count; ++i)
    trials.push_back(probe.find(
        getProbedWorkgroup(i, count, dispatch.workgroups), kTrialSteps));

  // For each stream, the access that it began with.
  SmallVector<size_t> founders;
  for (auto [index, target] : enumerate(accesses)) {
    uint32_t instruction = target.instructions.front();
    Stream own = makeStream(dispatch, target);
    unsigned best = all.size(), ofKind = 0;
    int bestScore = INT_MIN;
    for (auto [other, stream] : enumerate(all)) {
      if (stream.getKind() != own.getKind())
        continue;
      ++ofKind;
      int score = compareMoves(trials, founders[other], index);
      if (score > bestScore)
        std::tie(best, bestScore) = std::pair(other, score);
    }
    if (bestScore < 0 && ofKind < kMaxOfAKind) {
      best = all.size();
      all.push_back(own);
      founders.push_back(index);
    }
    streamOf[{instruction, target.slot}] = best;
    ProbeTarget &probed = all[best].target;
    if (own.isInBuffer() && probed.wave == target.wave &&
        probed.instructions.size() < kMaxProbed)
      probed.instructions.push_back(instruction);
  }
}

void Streams::addTail(unsigned sample, const WorkgroupTrace &trace) {
  DenseMap<unsigned, unsigned> ofKind;
  for (const ProbeTarget &target : listAccesses(dispatch.memory, trace)) {
    Stream own = makeStream(dispatch, target);
    own.target = target;
    own.tail = sample;
    auto [entry, isNew] = ofKind.try_emplace(own.getKind(), all.size());
    if (isNew)
      all.push_back(own);
    streamOf[{target.instructions.front(), target.slot}] = entry->second;
  }
}
