// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/GridModel.h"

#include <cmath>
#include <set>

using namespace llvm;
using namespace pumice::sim;

/// A longer grid is dealt out this far, and scaled.
static constexpr uint64_t kMaxDealt = 1 << 15;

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
  auto between = [](uint64_t value, uint64_t low, uint64_t high) {
    return low < high ? double(value - low) / double(high - low) : 0;
  };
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

/// While workgroups wait, each starts under the end of those before it. Returns
/// the time that such a round takes, as a share of one that stands alone.
double GridModel::getOverlap() {
  unsigned full = occupancy.workgroupsPerUnit;
  if (full == 1 || workload.dispatch.workgroups <= occupancy.getRound())
    return 1;
  Crowd crowd = getFirstCrowd();
  unsigned sample = sampling.traces.size() / 2;
  auto one = double(getReplay(sample, crowd).cycles);
  auto two =
      double(replay(workload, machine, costs, sample, crowd, full).cycles);
  // A difference of two runs can come out below what any unit can keep up.
  double least = 0;
  for (auto [index, trace] : enumerate(sampling.traces))
    least = std::max(least, double(full * trace.counters.matrixCycles) /
                                occupancy.simdsPerUnit /
                                double(getReplay(index, crowd).cycles));
  return std::min(std::max(two / one - 1, least), 1.0);
}

namespace {
struct Resident {
  uint64_t length;
  /// The share of its work that is still to do, and the cycles for all of it.
  double left = 1, cycles = 0;
};

struct UnitState {
  std::vector<Resident> residents;
  /// When `left` was brought up to date, and when the first will reach 0.
  double updated = 0, nextEnd = 0;
};
} // namespace

/// Each workgroup goes to the emptiest unit as soon as there is room.
double GridModel::dealChiplet(unsigned chiplet, double overlap) {
  unsigned chiplets = machine.product.chiplets;
  uint64_t total = divideCeil(workload.dispatch.workgroups - chiplet, chiplets);
  uint64_t round =
      uint64_t(occupancy.getUnitsPerChiplet()) * occupancy.workgroupsPerUnit;
  uint64_t dealt = total, most = kMaxDealt / chiplets;
  if (total > most + 2 * round)
    dealt = alignTo(most, round) + total % round;

  std::vector<UnitState> units(
      std::min<uint64_t>(occupancy.getUnitsPerChiplet(), total));
  std::set<std::pair<size_t, unsigned>> byLoad;
  std::set<std::pair<double, unsigned>> byEnd;
  std::set<unsigned> changed;
  for (unsigned index = 0; index < units.size(); ++index)
    byLoad.emplace(0, index);
  double now = 0;
  // The workgroups that run, and those that did when all were last paced.
  uint64_t running = 0, paced = 0;
  // Lets `change` alter a unit's residents, at the time `now`.
  auto update = [&](unsigned index, auto change) {
    UnitState &unit = units[index];
    size_t load = unit.residents.size();
    if (now > unit.updated)
      for (Resident &resident : unit.residents)
        resident.left -= (now - unit.updated) / resident.cycles;
    unit.updated = now;
    change(unit.residents);
    running += unit.residents.size() - load;
    byEnd.erase({unit.nextEnd, index});
    byLoad.erase({load, index});
    byLoad.emplace(unit.residents.size(), index);
    changed.insert(index);
  };

  for (uint64_t next = 0;;) {
    for (; next < dealt && byLoad.begin()->first < occupancy.workgroupsPerUnit;
         ++next) {
      uint64_t place = next * total / dealt;
      update(byLoad.begin()->second, [&](std::vector<Resident> &residents) {
        residents.push_back({sampling.getLength(place * chiplets + chiplet)});
      });
    }
    // As the chiplet empties, those that are left get more of the bandwidth.
    paced = std::max(paced, running);
    if (8 * running < 7 * paced) {
      paced = running;
      for (unsigned index = 0; index < units.size(); ++index)
        update(index, [](std::vector<Resident> &) {});
    }
    for (unsigned index : std::exchange(changed, {})) {
      UnitState &unit = units[index];
      unit.nextEnd = INFINITY;
      for (Resident &resident : unit.residents) {
        resident.cycles =
            (next < dealt ? overlap : 1) *
            getWorkgroupCycles(resident.length,
                               getCrowd(unit.residents.size(), running));
        unit.nextEnd =
            std::min(unit.nextEnd, now + resident.left * resident.cycles);
      }
      if (!unit.residents.empty())
        byEnd.emplace(unit.nextEnd, index);
    }
    if (byEnd.empty())
      break;
    now = byEnd.begin()->first;
    // All that end together make room before any is replaced.
    while (!byEnd.empty() && byEnd.begin()->first <= now)
      update(byEnd.begin()->second, [](std::vector<Resident> &residents) {
        erase_if(residents, [](Resident one) { return one.left < 1e-6; });
      });
  }

  for (auto [sample, weight] : enumerate(sampling.getAverage()))
    if (dealt < total)
      now += weight * overlap * double(total - dealt) / double(round) *
             double(getReplay(sample, getFirstCrowd()).cycles);
  return now;
}

double GridModel::getCycles() {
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
