// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/LaunchModel.h"

#include "Model/Power.h"

#include <cmath>

using namespace llvm;
using namespace pumice::sim;

/// The clock depends on the launch's time, and that on the clock, since memory
/// does not slow down with it. Two runs of the grid give a line to solve on.
LaunchModel::LaunchModel(const Workload &workload, const Constants &constants)
    : workload(workload), constants(constants),
      product(workload.occupancy.product) {
  peakCycles = runAt(product.peakGigahertz);
  double l2Bytes = sumOverGrid(&UnitTime::l2Bytes);
  auto solve = [&] {
    return findGigahertz(workload, constants, l2Bytes, [&](double frequency) {
      return Duration{getCycles(frequency), getNanoseconds(frequency)};
    });
  };
  gigahertz = solve();
  double drop = product.peakGigahertz - gigahertz;
  if (drop < 0.02 * product.peakGigahertz)
    return;
  // A lower clock costs no cycles, and saves no time.
  slope = std::clamp((peakCycles - runAt(gigahertz)) / drop, 0.0,
                     peakCycles / product.peakGigahertz);
  gigahertz = solve();
}

double LaunchModel::runAt(double frequency) {
  Machine machine = {constants, product, frequency};
  grid.emplace(workload, machine);
  // A unit's share of a bandwidth is that of its crowd at its start, so rounds
  // that overlap could get a little more than there is.
  return std::max({grid->getCycles(),
                   workload.traffic.getMemoryBytes() / machine.getMemoryRate(),
                   workload.traffic.getFabricBytes() / product.chiplets /
                       machine.getFabricRate(),
                   getFenceCycles(machine)});
}

double LaunchModel::getFenceCycles(const Machine &machine) const {
  return workload.sampling.sumOverGrid([&](unsigned sample) {
    auto [writeBacks, invalidations] = workload.fences[sample];
    return machine.getFenceCycles(writeBacks, invalidations) / product.chiplets;
  });
}

double LaunchModel::getCycles(double frequency) const {
  return peakCycles - slope * (product.peakGigahertz - frequency);
}

/// A prefill is a kernel of its own.
double LaunchModel::getPrefillNanoseconds() const {
  double rate = Machine{constants, product, 1}.getMemoryRate();
  return 1000 * constants.launch * double(workload.prefills.size()) +
         double(sum_of(workload.prefills)) / rate;
}

double LaunchModel::getStartNanoseconds() const {
  return 1000 * constants.launch +
         constants.coldFetch * double(workload.codeBytes) / 1024;
}

double LaunchModel::getNanoseconds(double frequency) const {
  return getPrefillNanoseconds() + getStartNanoseconds() +
         getCycles(frequency) / frequency;
}

double LaunchModel::sumOverGrid(uint64_t UnitTime::*figure) {
  return workload.sampling.sumOverGrid([&](unsigned sample) {
    Crowd crowd = grid->getUsualCrowd(sample);
    return double(grid->getReplay(sample, crowd).*figure) /
           double(crowd.onUnit);
  });
}

Usage LaunchModel::getUsage() {
  const Occupancy &occupancy = workload.occupancy;
  const Traffic &traffic = workload.traffic;
  Machine machine = {constants, product, gigahertz};
  double simds = double(occupancy.units) * occupancy.simdsPerUnit;
  double cus = product.computeUnits, chiplets = product.chiplets;
  double whole = getNanoseconds(gigahertz) * gigahertz;
  Usage usage = {};
  auto set = [&](Resource resource, double cycles) {
    usage[unsigned(resource)] = cycles / whole;
  };
  set(Resource::Launch, whole - getCycles(gigahertz));
  set(Resource::MatrixUnits, double(workload.counters.matrixCycles) / simds);
  set(Resource::VectorUnits, sumOverGrid(&UnitTime::vectorCycles) / simds);
  set(Resource::Lds, sumOverGrid(&UnitTime::ldsCycles) / cus);
  set(Resource::FirstCache, sumOverGrid(&UnitTime::cacheCycles) / cus);
  set(Resource::L2,
      sumOverGrid(&UnitTime::l2Bytes) / chiplets / machine.getL2Rate());
  set(Resource::Fabric,
      traffic.getFabricBytes() / chiplets / machine.getFabricRate());
  set(Resource::MainMemory, traffic.getMemoryBytes() / machine.getMemoryRate());
  set(Resource::Atomics, std::max(sumOverGrid(&UnitTime::atomicCycles) / cus,
                                  getFenceCycles(machine)));
  return usage;
}

void LaunchModel::describeWave(bool withProfile, Stats &stats) {
  const Dispatch &dispatch = workload.dispatch;
  const std::vector<InstructionPtr> &code = dispatch.program.instructions;
  std::vector<ProfileLine> lines(withProfile ? code.size() : 0);
  for (auto [sample, weight] : enumerate(workload.sampling.getAverage())) {
    Crowd crowd = grid->getUsualCrowd(sample);
    const UnitTime &time = grid->getReplay(sample, crowd);
    double perWave = weight / dispatch.waves;
    double perCopy = perWave / double(crowd.onUnit);
    stats.model.waveCycles += perCopy * double(time.waveCycles);
    for (auto [sum, stall] : zip(stats.model.stallCycles, time.stalls))
      sum += perCopy * double(stall);
    if (!withProfile)
      continue;
    for (auto [line, stall] : zip(lines, time.stallsByInstruction))
      line.stallCycles += perCopy * double(stall);
    for (const WaveTrace &wave : workload.sampling.traces[sample].waves)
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

void LaunchModel::report(bool withProfile, Stats &stats) {
  const Dispatch &dispatch = workload.dispatch;
  const Occupancy &occupancy = workload.occupancy;
  stats.modelledCycles =
      std::max<uint64_t>(std::llround(getCycles(gigahertz)), 1);
  stats.modelledMicroseconds = getMicroseconds();

  ModelReport &model = stats.model;
  model.product = product.name;
  model.isCalibrated = Constants::areCalibrated(*dispatch.chip);
  model.gigahertz = gigahertz;
  model.peakGigahertz = product.peakGigahertz;
  model.startMicroseconds = getStartNanoseconds() / 1000;
  model.prefillMicroseconds = getPrefillNanoseconds() / 1000;
  model.l2Bytes = std::llround(sumOverGrid(&UnitTime::l2Bytes));
  model.fabricBytes = std::llround(workload.traffic.getFabricBytes());
  model.memoryBytes = std::llround(workload.traffic.getMemoryBytes());
  model.usage = getUsage();

  model.units = occupancy.units;
  model.busyUnits = std::min<uint64_t>(occupancy.units, dispatch.workgroups);
  model.vgprs = dispatch.kernel.chargedVgprs;
  model.ldsBytes = dispatch.ldsBytes;
  model.workgroupsPerUnit = occupancy.workgroupsPerUnit;
  model.wavesPerSimd = divideCeil(occupancy.workgroupsPerUnit * dispatch.waves,
                                  occupancy.simdsPerUnit);
  model.occupancyLimit = occupancy.limit;
  model.rounds = double(dispatch.workgroups) / double(occupancy.getRound());
  model.matrixBoundCycles =
      divideCeil(workload.counters.matrixCycles,
                 uint64_t(occupancy.units) * occupancy.simdsPerUnit);
  model.dramBoundCycles =
      std::llround(workload.traffic.getMemoryBytes() /
                   Machine{constants, product, gigahertz}.getMemoryRate());
  model.matrixPeakShare =
      double(model.matrixBoundCycles) / double(stats.modelledCycles);
  model.peakGigabytesPerSecond = product.memoryBytesPerNs;
  model.matrixOperations = workload.matrixOperations;
  if (uint64_t cycles = workload.counters.matrixCycles)
    model.peakTeraflops = workload.matrixOperations / double(cycles) *
                          occupancy.units * occupancy.simdsPerUnit *
                          product.peakGigahertz / 1000;
  describeWave(withProfile, stats);
}
