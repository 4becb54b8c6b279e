// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/LaunchModel.h"

#include "Model/WorkProbe.h"

#include <cmath>
#include <numeric>
#include <set>

using namespace llvm;
using namespace pumice::sim;

/// Workgroups of one length can still differ in the memory that they touch.
static constexpr unsigned kEqualSamples = 2, kUnequalSamples = 4;
/// A longer grid is dealt out this far, and scaled.
static constexpr uint64_t kMaxDealt = 1 << 16;

LaunchModel::LaunchModel(const Dispatch &dispatch, const Options &options,
                         const Occupancy &occupancy)
    : dispatch(dispatch), options(options), occupancy(occupancy),
      lengths(probeLengths(dispatch, options)) {
  chooseSamples();
  average.resize(samples.size());
  for (uint64_t length : lengths)
    for (auto [sum, weight] : zip(average, getBlend(length)))
      sum += weight / double(lengths.size());
}

void LaunchModel::chooseSamples() {
  if (all_equal(lengths)) {
    uint64_t count = std::min<uint64_t>(kEqualSamples, dispatch.workgroups);
    for (uint64_t i = 0; i < count; ++i)
      samples.push_back(getProbedWorkgroup(i, count, dispatch.workgroups));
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
    samples.push_back(
        getProbedWorkgroup(index, lengths.size(), dispatch.workgroups));
    sampleLengths.push_back(lengths[index]);
  }
}

LaunchModel::Blend LaunchModel::getBlend(uint64_t length) const {
  if (all_equal(sampleLengths))
    return Blend(samples.size(), 1 / double(samples.size()));
  Blend blend(samples.size());
  size_t above = std::max<size_t>(
      lower_bound(sampleLengths, length) - sampleLengths.begin(), 1);
  blend[above] = double(length - sampleLengths[above - 1]) /
                 double(sampleLengths[above] - sampleLengths[above - 1]);
  blend[above - 1] = 1 - blend[above];
  return blend;
}

const UnitTime &LaunchModel::getReplay(unsigned sample, unsigned residents) {
  auto [entry, isNew] = replays.try_emplace({sample, residents});
  if (isNew)
    entry->second = replay(dispatch, occupancy, traces[sample], residents);
  return entry->second;
}

double LaunchModel::getCycles(uint64_t length, unsigned residents) {
  auto [entry, isNew] = cycles.try_emplace({length, residents});
  if (!isNew)
    return entry->second;
  // Unequal workgroups meet every occupancy, and replaying them all is slow.
  unsigned low = residents, high = residents;
  if (!all_equal(sampleLengths)) {
    low = bit_floor(residents);
    high = std::min(bit_ceil(residents), occupancy.workgroupsPerUnit);
  }
  double part = low == high ? 0 : double(residents - low) / (high - low);
  for (auto [sample, weight] : enumerate(getBlend(length)))
    if (weight > 0)
      entry->second +=
          weight *
          std::lerp(double(getReplay(sample, part < 1 ? low : high).cycles),
                    double(getReplay(sample, high).cycles), part);
  return entry->second;
}

/// While workgroups wait, each starts under the end of those before it. Returns
/// the time that such a round takes, as a share of one that stands alone.
double LaunchModel::getOverlap() {
  unsigned full = occupancy.workgroupsPerUnit, sample = samples.size() / 2;
  if (full == 1 || dispatch.workgroups <= uint64_t(occupancy.units) * full)
    return 1;
  auto one = double(getReplay(sample, full).cycles);
  auto two =
      double(replay(dispatch, occupancy, traces[sample], full, full).cycles);
  // A difference of two runs can come out below what any unit can keep up.
  double least = 0;
  for (auto [index, trace] : enumerate(traces))
    least = std::max(least, double(full * trace.counters.matrixCycles) /
                                occupancy.simdsPerUnit /
                                double(getReplay(index, full).cycles));
  return std::clamp(two / one - 1, least, 1.0);
}

namespace {
struct Resident {
  uint64_t length;
  /// The share of its work that is still to do.
  double left = 1;
};

struct UnitState {
  std::vector<Resident> residents;
  /// When `left` was brought up to date, and when the first will reach 0.
  double updated = 0, nextEnd = 0;
  /// What the times of its residents are multiplied by.
  double factor = 1;
};
} // namespace

/// Each workgroup goes to the emptiest unit as soon as there is room, and runs
/// at the pace that the unit's occupancy allows at each moment.
double LaunchModel::schedule() {
  uint64_t total = dispatch.workgroups, dealt = total;
  uint64_t round = uint64_t(occupancy.units) * occupancy.workgroupsPerUnit;
  if (total > kMaxDealt + 2 * round)
    dealt = alignTo(kMaxDealt, round) + total % round;

  std::vector<UnitState> units(std::min<uint64_t>(occupancy.units, total));
  std::set<std::pair<size_t, unsigned>> byLoad;
  std::set<std::pair<double, unsigned>> byEnd;
  std::set<unsigned> changed;
  for (unsigned index = 0; index < units.size(); ++index)
    byLoad.emplace(0, index);
  double now = 0, overlap = getOverlap();
  // Lets `change` alter a unit's residents, at the time `now`.
  auto update = [&](unsigned index, auto change) {
    UnitState &unit = units[index];
    size_t load = unit.residents.size();
    if (now > unit.updated)
      for (Resident &resident : unit.residents)
        resident.left -= (now - unit.updated) / unit.factor /
                         getCycles(resident.length, load);
    unit.updated = now;
    change(unit.residents);
    byEnd.erase({unit.nextEnd, index});
    byLoad.erase({load, index});
    byLoad.emplace(unit.residents.size(), index);
    changed.insert(index);
  };

  for (uint64_t next = 0;;) {
    for (; next < dealt && byLoad.begin()->first < occupancy.workgroupsPerUnit;
         ++next)
      update(byLoad.begin()->second, [&](std::vector<Resident> &residents) {
        residents.push_back({lengths[next * lengths.size() / dealt]});
      });
    for (unsigned index : std::exchange(changed, {})) {
      UnitState &unit = units[index];
      unit.nextEnd = INFINITY;
      unit.factor = next < dealt ? overlap : 1;
      for (Resident resident : unit.residents)
        unit.nextEnd =
            std::min(unit.nextEnd, now + resident.left * unit.factor *
                                             getCycles(resident.length,
                                                       unit.residents.size()));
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

  for (auto [sample, weight] : enumerate(average))
    if (dealt < total)
      now += weight * overlap * double(total - dealt) / double(round) *
             double(getReplay(sample, occupancy.workgroupsPerUnit).cycles);
  return now;
}

/// The bytes that must cross from or to main memory at least once: of each
/// buffer what the workgroups touch, but no more than it has.
uint64_t LaunchModel::estimateFootprint() const {
  ArrayRef<Region> regions = dispatch.memory.getRegions();
  std::vector<double> touched(regions.size());
  for (auto [trace, weight] : zip(traces, average)) {
    std::vector<uint64_t> lines;
    for (const WaveTrace &wave : trace.waves)
      append_range(lines, wave.lines);
    sort(lines);
    for (uint64_t line : make_range(lines.begin(), unique(lines))) {
      size_t slot = line >> GlobalMemory::kSlotBits;
      touched[slot] += weight * (regions[slot].isOutput
                                     ? kWriteRequestBytes
                                     : dispatch.chip->getCacheLineBytes());
    }
  }
  double bytes = 0;
  for (auto [region, each] : zip(regions, touched))
    // Without a size, nothing says how much the workgroups share.
    if (region.size != Buffer::kUnknownSize)
      bytes +=
          std::min(each * double(dispatch.workgroups), double(region.size));
  return std::llround(bytes);
}

void LaunchModel::describeWave(unsigned residents, Stats &stats) {
  const std::vector<InstructionPtr> &code = dispatch.program.instructions;
  std::vector<ProfileLine> lines(options.profile ? code.size() : 0);
  for (auto [sample, weight] : enumerate(average)) {
    const UnitTime &time = getReplay(sample, residents);
    double perWave = weight / dispatch.waves, perCopy = perWave / residents;
    stats.model.waveCycles += perCopy * double(time.waveCycles);
    for (auto [sum, stall] : zip(stats.model.stallCycles, time.stalls))
      sum += perCopy * double(stall);
    if (!options.profile)
      continue;
    for (auto [line, stall] : zip(lines, time.stallsByInstruction))
      line.stallCycles += perCopy * double(stall);
    for (const WaveTrace &wave : traces[sample].waves)
      for (const Step &step : wave.steps) {
        ProfileLine &line = lines[step.instruction];
        line.executions += perWave;
        line.conflictCycles += perWave * step.conflictCycles;
        line.lines += perWave * step.lines;
      }
  }
  for (auto [line, instruction] : zip(lines, code))
    if (line.executions > 0) {
      line.address = instruction->address - dispatch.kernel.entry;
      line.text = instruction->text;
      stats.profile.push_back(line);
    }
}

Stats LaunchModel::estimate(ArrayRef<WorkgroupTrace> sampleTraces) {
  traces = sampleTraces;
  Stats stats;
  stats.sampled = true;
  auto workgroups = static_cast<double>(dispatch.workgroups);
  for (uint64_t Counters::*counter : kAllCounters) {
    double sum = 0;
    for (auto [trace, weight] : zip(traces, average))
      sum += weight * double(trace.counters.*counter);
    stats.counters.*counter = std::llround(sum * workgroups);
  }

  ModelReport &model = stats.model;
  model.units = occupancy.units;
  model.vgprs = dispatch.kernel.chargedVgprs;
  model.ldsBytes = dispatch.ldsBytes;
  model.workgroupsPerUnit = occupancy.workgroupsPerUnit;
  model.wavesPerSimd = divideCeil(occupancy.workgroupsPerUnit * dispatch.waves,
                                  occupancy.simdsPerUnit);
  model.occupancyLimit = occupancy.limit;
  model.rounds = workgroups / occupancy.units / occupancy.workgroupsPerUnit;
  model.matrixBoundCycles =
      divideCeil(stats.counters.matrixCycles,
                 uint64_t(occupancy.units) * occupancy.simdsPerUnit);
  model.dramBoundCycles =
      divideCeil(estimateFootprint(), dispatch.chip->dramBytesPerCycle);
  stats.modelledCycles = std::max<uint64_t>(
      {1, uint64_t(std::llround(schedule())), model.dramBoundCycles});
  model.matrixPeakShare =
      double(model.matrixBoundCycles) / double(stats.modelledCycles);
  describeWave(
      std::min<uint64_t>(occupancy.workgroupsPerUnit,
                         divideCeil(dispatch.workgroups, occupancy.units)),
      stats);
  return stats;
}
