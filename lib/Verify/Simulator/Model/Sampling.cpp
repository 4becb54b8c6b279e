// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/Sampling.h"

#include "Model/WorkProbe.h"

#include <numeric>

using namespace llvm;
using namespace pumice::sim;

/// Workgroups of one length can still differ in the memory that they touch.
static constexpr unsigned kEqualSamples = 2, kUnequalSamples = 4;

/// Deeper tails count as of this level.
static constexpr unsigned kLastLevel = 11;

static unsigned getLevel(const Merges::Counter &counter) {
  return std::min(counter.level, kLastLevel);
}

Sampling::Sampling(const Dispatch &dispatch, const Options &options,
                   const Merges &merges)
    : merges(merges), dispatch(dispatch) {
  if (merges.empty())
    lengths = probeLengths(dispatch, options);
  for (const Merges::Task &body : merges.bodies)
    lengths.push_back(body.length);
  chooseSamples();
  traces.resize(workgroups.size());
}

void Sampling::chooseSamples() {
  if (all_equal(lengths)) {
    uint64_t count = std::min<uint64_t>(kEqualSamples, dispatch.workgroups);
    for (uint64_t i = 0; i < count; ++i)
      workgroups.push_back(getProbedWorkgroup(i, count, dispatch.workgroups));
    sampleLengths.assign(count, lengths.front());
    return;
  }
  std::vector<uint64_t> order(lengths.size());
  std::iota(order.begin(), order.end(), 0);
  sort(order, [&](uint64_t a, uint64_t b) {
    return std::pair(lengths[a], scatter(a)) <
           std::pair(lengths[b], scatter(b));
  });
  for (unsigned i = 0; i < kUnequalSamples; ++i) {
    uint64_t index = order[i * (order.size() - 1) / (kUnequalSamples - 1)];
    if (is_contained(sampleLengths, lengths[index]))
      continue;
    workgroups.push_back(
        getProbedWorkgroup(index, lengths.size(), dispatch.workgroups));
    sampleLengths.push_back(lengths[index]);
  }
}

Error Sampling::traceMerges(const Options &options) {
  for (auto [workgroup, trace] : zip(workgroups, traces))
    if (Error error = traceBody(dispatch, options, workgroup).moveInto(trace))
      return error;
  // For each level, a counter with a tail of each length.
  std::map<unsigned, std::map<uint64_t, uint32_t>> levels;
  for (auto [index, counter] : enumerate(merges.counters))
    if (counter.hasTail())
      levels[getLevel(counter)].try_emplace(counter.tail.length, index);
  for (auto &[level, ofLength] : levels)
    for (auto [length, counter] :
         std::set{*ofLength.begin(), *ofLength.rbegin()}) {
      Expected<WorkgroupTrace> trace =
          traceTail(dispatch, options, merges, counter);
      if (!trace)
        return trace.takeError();
      tails.push_back({level, length, std::move(*trace)});
    }
  return Error::success();
}

/// Whether both run the same instructions on as many lines and banks.
static bool areAlike(const WorkgroupTrace &a, const WorkgroupTrace &b) {
  return a.counters == b.counters &&
         std::ranges::equal(a.waves, b.waves, {}, &WaveTrace::steps,
                            &WaveTrace::steps);
}

void Sampling::digest(const Options &options, const Occupancy &occupancy) {
  if (areEqual() && areAlike(traces.front(), traces.back())) {
    traces.resize(1);
    workgroups.resize(1);
    sampleLengths.resize(1);
  }
  average.resize(traces.size() + tails.size());
  for (uint64_t length : lengths)
    for (auto [sum, weight] : zip(average, getBlend(length)))
      sum += weight / double(lengths.size());
  for (const Merges::Counter &counter : merges.counters)
    if (counter.hasTail())
      for (auto [sum, weight] : zip(average, getTailBlend(counter)))
        sum += weight / double(dispatch.workgroups);
  Streams found(dispatch, options, traces);
  for (const WorkgroupTrace &trace : traces)
    requests.emplace_back(dispatch, occupancy, found, trace);
  for (Tail &tail : tails) {
    found.addTail(traces.size(), tail.trace);
    requests.emplace_back(dispatch, occupancy, found, tail.trace);
    traces.push_back(std::move(tail.trace));
  }
  streams = std::move(found.all);
}

uint64_t Sampling::getLength(uint64_t workgroup) const {
  uint64_t place = workgroup * lengths.size() / dispatch.workgroups;
  return lengths[place];
}

Sampling::Blend Sampling::getBlend(uint64_t length) const {
  if (areEqual())
    return Blend(workgroups.size(), 1 / double(workgroups.size()));
  Blend blend(workgroups.size());
  size_t above = std::max<size_t>(
      lower_bound(sampleLengths, length) - sampleLengths.begin(), 1);
  blend[above] = double(length - sampleLengths[above - 1]) /
                 double(sampleLengths[above] - sampleLengths[above - 1]);
  blend[above - 1] = 1 - blend[above];
  return blend;
}

Sampling::Blend Sampling::getTailBlend(const Merges::Counter &counter) const {
  auto ofLevel =
      std::ranges::equal_range(tails, getLevel(counter), {}, &Tail::level);
  size_t first = workgroups.size() + (ofLevel.begin() - tails.begin());
  uint64_t least = ofLevel.front().length, most = ofLevel.back().length;
  Blend blend(first + ofLevel.size());
  if (least < most)
    blend.back() = double(counter.tail.length - least) / double(most - least);
  blend[first] = 1 - blend.back();
  return blend;
}

std::pair<unsigned, double> Sampling::findNearest(uint64_t workgroup) const {
  uint64_t length = getLength(workgroup);
  Blend blend = getBlend(length);
  unsigned sample = max_element(blend) - blend.begin();
  return {sample, double(length) / double(sampleLengths[sample])};
}

double Sampling::sumOverGrid(function_ref<double(unsigned)> get) const {
  double sum = 0;
  for (auto [sample, weight] : enumerate(average))
    sum += weight * get(sample);
  return sum * double(dispatch.workgroups);
}
