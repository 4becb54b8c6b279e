// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/Sampling.h"

#include "Model/WorkProbe.h"

#include <numeric>

using namespace llvm;
using namespace pumice::sim;

/// Workgroups of one length can still differ in the memory that they touch.
static constexpr unsigned kEqualSamples = 2, kUnequalSamples = 4;

Sampling::Sampling(const Dispatch &dispatch, const Options &options)
    : dispatch(dispatch), lengths(probeLengths(dispatch, options)) {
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
  average.resize(traces.size());
  for (uint64_t length : lengths)
    for (auto [sum, weight] : zip(average, getBlend(length)))
      sum += weight / double(lengths.size());
  Streams found(dispatch, options, traces);
  for (const WorkgroupTrace &trace : traces)
    requests.emplace_back(dispatch, occupancy, found, trace);
  streams = std::move(found.all);
}

uint64_t Sampling::getLength(uint64_t workgroup) const {
  uint64_t place = workgroup * lengths.size() / dispatch.workgroups;
  return lengths[place];
}

Sampling::Blend Sampling::getBlend(uint64_t length) const {
  if (areEqual())
    return Blend(traces.size(), 1 / double(traces.size()));
  Blend blend(traces.size());
  size_t above = std::max<size_t>(
      lower_bound(sampleLengths, length) - sampleLengths.begin(), 1);
  blend[above] = double(length - sampleLengths[above - 1]) /
                 double(sampleLengths[above] - sampleLengths[above - 1]);
  blend[above - 1] = 1 - blend[above];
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
