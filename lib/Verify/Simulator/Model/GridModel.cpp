// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/GridModel.h"

#include "Model/Arrivals.h"

#include <cmath>

using namespace llvm;
using namespace pumice::sim;

/// A longer grid is dealt out this far, and scaled.
static constexpr uint64_t kMaxDealt = 1 << 15;

/// How far `value` is from `low` to `high`.
static double between(uint64_t value, uint64_t low, uint64_t high) {
  return low < high ? double(value - low) / double(high - low) : 0;
}

GridModel::GridModel(const Workload &workload, const Machine &machine)
    : workload(workload), occupancy(workload.occupancy),
      sampling(workload.sampling), machine(machine),
      costs(getIssueCosts(workload.dispatch, machine.constants)) {}

Crowd GridModel::getCrowd(uint64_t onUnit, uint64_t onChiplet) const {
  return {onUnit, onChiplet,
          std::min(onChiplet * machine.product.chiplets,
                   workload.dispatch.workgroups)};
}

Crowd GridModel::getFirstCrowd() const {
  uint64_t units = occupancy.getUnitsPerChiplet();
  uint64_t onChiplet = std::min(
      units * occupancy.workgroupsPerUnit,
      divideCeil(workload.dispatch.workgroups, machine.product.chiplets));
  return getCrowd(divideCeil(onChiplet, units), onChiplet);
}

Crowd GridModel::getUsualCrowd(unsigned sample) const {
  Crowd first = getFirstCrowd();
  if (!sampling.isTail(sample))
    return first;
  auto onChiplet = static_cast<uint64_t>(
      std::ceil(sampling.getAverage()[sample] * double(first.onChiplet)));
  return getCrowd(divideCeil(onChiplet, occupancy.getUnitsPerChiplet()),
                  onChiplet);
}

const UnitTime &GridModel::getReplay(unsigned sample, Crowd crowd) {
  auto [entry, isNew] = replays.try_emplace({sample, crowd});
  if (isNew)
    entry->second = replay(workload, machine, costs, sample, crowd);
  return entry->second;
}

/// Unequal workgroups meet every crowd, and replaying them all is slow. So only
/// some are: while the chiplet has a workgroup for each unit, those in which
/// all have the same power of two; after that, each with a quarter of the last.
std::tuple<Crowd, Crowd, double> GridModel::bracket(Crowd crowd) const {
  Crowd first = getFirstCrowd();
  if (sampling.areEqual())
    return {crowd, crowd, 0};
  uint64_t units = occupancy.getUnitsPerChiplet();
  if (crowd.onUnit > 1) {
    auto fillAll = [&](uint64_t onUnit) {
      return getCrowd(onUnit, std::min(first.onChiplet, onUnit * units));
    };
    uint64_t low = bit_floor(crowd.onUnit);
    uint64_t high = std::min(bit_ceil(crowd.onUnit), first.onUnit);
    return {fillAll(low), fillAll(high), between(crowd.onUnit, low, high)};
  }
  uint64_t high = std::min(units, first.onChiplet), low = high;
  uint64_t running = std::min(crowd.onChiplet, high);
  while (low > running)
    high = std::exchange(low, divideCeil(low, 4));
  return {getCrowd(1, low), getCrowd(1, high), between(running, low, high)};
}

double GridModel::getWorkgroupCycles(uint64_t length, Crowd crowd) {
  auto [entry, isNew] = cycles.try_emplace({length, crowd});
  if (!isNew)
    return entry->second;
  auto [low, high, part] = bracket(crowd);
  for (auto [sample, weight] : enumerate(sampling.getBlend(length)))
    if (weight > 0)
      entry->second +=
          weight *
          std::lerp(double(getReplay(sample, part < 1 ? low : high).cycles),
                    double(getReplay(sample, part > 0 ? high : low).cycles),
                    part);
  return entry->second;
}

/// Workgroups that merge leave their queues one by one, so a full unit may be
/// on an empty chiplet. Both numbers of a crowd are bracketed by halving those
/// of the first.
double GridModel::interpolate(unsigned sample, uint64_t onUnit,
                              uint64_t onChiplet) {
  auto along = [](uint64_t value, uint64_t most, auto get) {
    uint64_t high = std::max(value, most), low = high;
    while (low > value)
      high = std::exchange(low, divideCeil(low, 2));
    return low == value
               ? get(low)
               : std::lerp(get(low), get(high), between(value, low, high));
  };
  Crowd first = getFirstCrowd();
  return along(onUnit, first.onUnit, [&](uint64_t copies) {
    return along(onChiplet, first.onChiplet, [&](uint64_t running) {
      Crowd crowd = getCrowd(copies, std::max(copies, running));
      return double(getReplay(sample, crowd).cycles);
    });
  });
}

double GridModel::getJobCycles(Job job, uint64_t onUnit, uint64_t onChiplet) {
  Sampling::Blend blend =
      job.isTail ? sampling.getTailBlend(sampling.merges.counters[job.index])
                 : sampling.getBlend(sampling.getLength(job.index));
  double sum = 0;
  for (auto [sample, weight] : enumerate(blend))
    if (weight > 0)
      sum += weight * interpolate(sample, onUnit, onChiplet);
  return std::max(sum, 1.0);
}

/// While workgroups wait, each starts under the end of those before it. Returns
/// the time that such a round takes, as a share of one that stands alone.
double GridModel::getOverlap() {
  unsigned full = occupancy.workgroupsPerUnit;
  if (full == 1 || workload.dispatch.workgroups <= occupancy.getRound())
    return 1;
  Crowd crowd = getFirstCrowd();
  ArrayRef<WorkgroupTrace> bodies =
      ArrayRef(sampling.traces).take_front(sampling.getWorkgroups().size());
  unsigned sample = bodies.size() / 2;
  auto one = double(getReplay(sample, crowd).cycles);
  auto two =
      double(replay(workload, machine, costs, sample, crowd, full).cycles);
  // A difference of two runs can come out below what any unit can keep up.
  double least = 0;
  for (auto [index, trace] : enumerate(bodies))
    least = std::max(least, double(full * trace.counters.matrixCycles) /
                                occupancy.simdsPerUnit /
                                double(getReplay(index, crowd).cycles));
  return std::min(std::max(two / one - 1, least), 1.0);
}

double GridModel::dealChiplet(unsigned chiplet, double overlap) {
  uint64_t total = Dealer::countWorkgroups(workload, chiplet);
  uint64_t round =
      uint64_t(occupancy.getUnitsPerChiplet()) * occupancy.workgroupsPerUnit;
  uint64_t dealt = total, most = kMaxDealt / machine.product.chiplets;
  if (total > most + 2 * round)
    dealt = alignTo(most, round) + total % round;

  auto pace = [&](Job job, uint64_t onUnit, uint64_t onChiplet) {
    return getWorkgroupCycles(sampling.getLength(job.index),
                              getCrowd(onUnit, onChiplet));
  };
  Dealer dealer(workload, chiplet, dealt, overlap, pace);
  double now = 0;
  for (dealer.deal(now); !std::isinf(dealer.getNextEnd()); dealer.deal(now)) {
    now = dealer.getNextEnd();
    // All that end together make room before any is replaced.
    for (Dealer::Ended ended : dealer.collect(now))
      dealer.vacate(ended.unit, now);
  }

  for (auto [sample, weight] : enumerate(sampling.getAverage()))
    if (dealt < total)
      now += weight * overlap * double(total - dealt) / double(round) *
             double(getReplay(sample, getFirstCrowd()).cycles);
  return now;
}

double GridModel::getCycles() {
  if (!sampling.merges.empty())
    return runArrivals(workload, machine, getOverlap(),
                       std::bind_front(&GridModel::getJobCycles, this));
  // If all workgroups are alike, none has more to do than the first chiplet.
  uint64_t chiplets = sampling.areEqual()
                          ? 1
                          : std::min<uint64_t>(machine.product.chiplets,
                                               workload.dispatch.workgroups);
  double overlap = getOverlap(), longest = 0;
  for (unsigned chiplet = 0; chiplet < chiplets; ++chiplet)
    longest = std::max(longest, dealChiplet(chiplet, overlap));
  return longest;
}
