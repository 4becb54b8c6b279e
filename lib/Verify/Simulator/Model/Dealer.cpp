// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/Dealer.h"

using namespace llvm;
using namespace pumice::sim;

uint64_t Dealer::countWorkgroups(const Workload &workload, unsigned chiplet) {
  return divideCeil(workload.dispatch.workgroups - chiplet,
                    workload.occupancy.product.chiplets);
}

Dealer::Dealer(const Workload &workload, unsigned chiplet, uint64_t dealt,
               double overlap, Pace pace)
    : occupancy(workload.occupancy), chiplet(chiplet),
      total(countWorkgroups(workload, chiplet)), dealt(dealt), overlap(overlap),
      pace(pace),
      units(std::min<uint64_t>(occupancy.getUnitsPerChiplet(), total)) {
  for (unsigned index = 0; index < units.size(); ++index)
    byLoad.emplace(0, index);
}

void Dealer::update(unsigned index, double now,
                    function_ref<void(UnitState &)> change) {
  UnitState &unit = units[index];
  if (now > unit.updated)
    for (Resident &resident : unit.residents)
      resident.left -= (now - unit.updated) / resident.cycles;
  unit.updated = now;
  byEnd.erase({unit.nextEnd, index});
  byLoad.erase({unit.getLoad(), index});
  running -= unit.residents.size();
  change(unit);
  running += unit.residents.size();
  byLoad.emplace(unit.getLoad(), index);
  changed.insert(index);
}

void Dealer::deal(double now) {
  for (; next < dealt && byLoad.begin()->first < occupancy.workgroupsPerUnit;
       ++next) {
    uint64_t place = next * total / dealt;
    update(byLoad.begin()->second, now, [&](UnitState &unit) {
      unit.residents.push_back(
          {{place * occupancy.product.chiplets + chiplet}});
    });
  }
  // As the chiplet empties, those that are left get more of the bandwidth.
  if (8 * running < 7 * paced || 7 * running > 8 * paced) {
    paced = running;
    for (unsigned index = 0; index < units.size(); ++index)
      update(index, now, [](UnitState &) {});
  }
  for (unsigned index : std::exchange(changed, {})) {
    UnitState &unit = units[index];
    unit.nextEnd = INFINITY;
    for (Resident &resident : unit.residents) {
      resident.cycles = (next < dealt && !resident.job.isTail ? overlap : 1) *
                        pace(resident.job, unit.residents.size(), running);
      unit.nextEnd =
          std::min(unit.nextEnd, now + resident.left * resident.cycles);
    }
    if (!unit.residents.empty())
      byEnd.emplace(unit.nextEnd, index);
  }
}

double Dealer::getNextEnd() const {
  return byEnd.empty() ? INFINITY : byEnd.begin()->first;
}

std::vector<Dealer::Ended> Dealer::collect(double now) {
  std::vector<Ended> ended;
  while (getNextEnd() <= now) {
    unsigned index = byEnd.begin()->second;
    update(index, now, [&](UnitState &unit) {
      unit.kept += std::erase_if(unit.residents, [&](const Resident &one) {
        bool isDone = one.left < 1e-6;
        if (isDone)
          ended.push_back({one.job, index});
        return isDone;
      });
    });
  }
  return ended;
}

void Dealer::vacate(unsigned unit, double now, ArrayRef<Job> tails) {
  update(unit, now, [&](UnitState &state) {
    --state.kept;
    for (Job tail : tails)
      state.residents.push_back({tail});
  });
}
