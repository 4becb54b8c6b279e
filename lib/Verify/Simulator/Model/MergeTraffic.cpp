// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/MergeTraffic.h"

#include "Tickets.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace pumice::sim;

namespace {
/// The tasks that arrive at one counter.
struct Group {
  /// How many are on each chiplet. A tail whose own group is on several is left
  /// out, as it may be on any.
  SmallDenseMap<unsigned, unsigned, 4> onChiplet;
  /// How many arrive each number of rounds before the last.
  SmallDenseMap<uint64_t, unsigned, 2> ofAge;
};

class MergeTraffic {
public:
  MergeTraffic(const Dispatch &dispatch, const Options &options,
               const Occupancy &occupancy, const Sampling &sampling,
               const Traffic &bodies);

  StreamTraffic find(unsigned index) const;

private:
  void findGroups();
  /// The chance that a member is on the chiplet of the last to arrive.
  double getLocalShare(const Group &group, double arrivals) const;
  /// For what a group touched `age` rounds before its members arrived.
  StreamTraffic findHandedOver(unsigned sample, unsigned age) const;
  StreamTraffic findCold(double size, double bytes) const;

  const Dispatch &dispatch;
  const Product &product;
  const Sampling &sampling;
  const Merges &merges;
  bool isWarm;
  uint64_t round;
  /// The share of the grid that runs at once, all the bytes that it takes into
  /// the L2s, and those that it leaves in the workspace.
  double roundShare, roundBytes, partialBytes = 0;
  std::vector<Group> groups;
};
} // namespace

static bool isInWorkspace(const Stream &stream, const GlobalMemory &memory) {
  return &memory.getRegions()[stream.target.slot] == memory.getWorkspace();
}

MergeTraffic::MergeTraffic(const Dispatch &dispatch, const Options &options,
                           const Occupancy &occupancy, const Sampling &sampling,
                           const Traffic &bodies)
    : dispatch(dispatch), product(occupancy.product), sampling(sampling),
      merges(sampling.merges), isWarm(options.warm),
      round(occupancy.getRound()),
      roundShare(std::min(double(round) / double(dispatch.workgroups), 1.0)),
      roundBytes(roundShare * bodies.getFabricBytes()),
      groups(merges.counters.size()) {
  for (auto [stream, own] : zip(sampling.streams, bodies.streams))
    if (stream.access == Access::Write &&
        isInWorkspace(stream, dispatch.memory))
      partialBytes += roundShare * own.bytes;
  findGroups();
}

void MergeTraffic::findGroups() {
  auto add = [&](const Merges::Task &task, uint64_t workgroup, bool isPlaced) {
    for (uint32_t index : task.counters) {
      Group &group = groups[index];
      ++group.ofAge[merges.counters[index].workgroup / round -
                    workgroup / round];
      if (isPlaced)
        ++group.onChiplet[workgroup % product.chiplets];
    }
  };
  for (auto [workgroup, body] : enumerate(merges.bodies))
    add(body, workgroup, /*isPlaced=*/true);
  auto byLevel = to_vector<0>(seq(groups.size()));
  std::ranges::stable_sort(
      byLevel, {}, [&](size_t index) { return merges.counters[index].level; });
  for (size_t index : byLevel) {
    const Merges::Counter &counter = merges.counters[index];
    add(counter.tail, counter.workgroup,
        groups[index].onChiplet.lookup(counter.workgroup % product.chiplets) ==
            counter.arrivals);
  }
}

double MergeTraffic::getLocalShare(const Group &group, double arrivals) const {
  double placed = 0, pairs = 0, byChance = 1.0 / product.chiplets;
  for (double count : make_second_range(group.onChiplet)) {
    placed += count;
    pairs += count * count;
  }
  // One that may be anywhere is with another by chance, and always with itself.
  pairs += (arrivals * arrivals - placed * placed) * byChance +
           (arrivals - placed) * (1 - byChance);
  return pairs / (arrivals * arrivals);
}

StreamTraffic MergeTraffic::findHandedOver(unsigned sample,
                                           unsigned age) const {
  double all = 0, inL2 = 0, inMemory = 0;
  for (auto [counter, group] : zip(merges.counters, groups)) {
    if (!counter.hasTail())
      continue;
    Sampling::Blend blend = sampling.getTailBlend(counter);
    double weight = sample < blend.size() ? blend[sample] : 0;
    double local = getLocalShare(group, counter.arrivals);
    for (auto [rounds, count] : group.ofAge) {
      double mib = (partialBytes + double(rounds + age) * roundBytes) / 0x1p20;
      double near = mib <= product.l2Mib * product.chiplets ? local : 0;
      all += weight * count;
      inL2 += weight * count * near;
      inMemory += mib > product.lastLevelMib ? weight * count * (1 - near) : 0;
    }
  }
  return {.toFabric = 1 - inL2 / all,
          .toMemory = inMemory / all,
          .awaitsLastLevel = 1 - (inL2 + inMemory) / all,
          .awaitsMemory = inMemory / all};
}

/// Tails that ask for more than a buffer has must share its lines.
StreamTraffic MergeTraffic::findCold(double size, double bytes) const {
  StreamTraffic own;
  own.toFabric = std::min(product.chiplets * size / bytes, 1.0);
  if (!isWarm || size > product.lastLevelMib * 0x1p20) {
    own.toMemory = std::min(size / bytes, 1.0);
    own.awaitsMemory = std::max(own.toMemory, roundShare);
  }
  own.awaitsLastLevel =
      std::max({own.toFabric, own.awaitsMemory, roundShare}) - own.awaitsMemory;
  return own;
}

StreamTraffic MergeTraffic::find(unsigned index) const {
  const Stream &stream = sampling.streams[index];
  unsigned sample = stream.tail.value_or(0), slot = stream.target.slot;
  double bytes = stream.bytes * sampling.getAverage()[sample] *
                 double(dispatch.workgroups) *
                 double(std::ranges::count(sampling.requests[sample].all, index,
                                           &Requests::Request::stream));
  bool isPartial = isInWorkspace(stream, dispatch.memory);
  bool isInBody = any_of(sampling.streams, [&](const Stream &other) {
    return !other.tail && other.target.slot == slot;
  });
  StreamTraffic own;
  if (stream.access == Access::Read && stream.isInBuffer() &&
      (isPartial || isInBody))
    own = findHandedOver(sample, isPartial ? 0 : 1);
  else if (stream.isInBuffer())
    own = findCold(double(dispatch.memory.getRegions()[slot].size), bytes);
  own.bytes = bytes;
  return own;
}

void pumice::sim::addMergeTraffic(const Dispatch &dispatch,
                                  const Options &options,
                                  const Occupancy &occupancy,
                                  const Sampling &sampling, Traffic &traffic) {
  MergeTraffic model(dispatch, options, occupancy, sampling, traffic);
  while (traffic.streams.size() < sampling.streams.size())
    traffic.streams.push_back(model.find(traffic.streams.size()));

  for (auto [stream, own] : zip(sampling.streams, traffic.streams)) {
    if (!isInWorkspace(stream, dispatch.memory) ||
        none_of(stream.target.instructions, [&](uint32_t index) {
          return mayTakeTicket(*dispatch.program.instructions[index]);
        }))
      continue;
    // The turns at a counter are taken as its workgroups arrive.
    own.sharers = 1;
    // No L2 can keep a line that other chiplets update too.
    if (occupancy.product.chiplets > 1) {
      own.toFabric = 1;
      own.awaitsLastLevel = 1 - own.awaitsMemory;
    }
  }
}
