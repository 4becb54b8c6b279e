// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Verify/Simulator/Stats.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace pumice::sim;

namespace {
struct Name {
  /// In the stats file, and in the table.
  StringLiteral key, label;
};
struct CounterName : Name {
  uint64_t Counters::*counter;
};
} // namespace

static constexpr CounterName kInstructionCounters[] = {
    {{"matrix", "matrix"}, &Counters::matrix},
    {{"valu", "vector ALU"}, &Counters::valu},
    {{"salu", "scalar"}, &Counters::salu},
    {{"lds", "LDS"}, &Counters::lds},
    {{"vmem", "vector memory"}, &Counters::vmem},
    {{"total", "total"}, &Counters::total}};

static constexpr CounterName kOtherCounters[] = {
    {{"barriers", "barriers"}, &Counters::barriers},
    {{"lds_bytes_moved", "LDS bytes moved"}, &Counters::ldsBytesMoved},
    {{"lds_conflict_cycles", "LDS conflict cycles"},
     &Counters::ldsConflictCycles},
    {{"global_bytes_read", "global bytes read"}, &Counters::globalBytesRead},
    {{"global_bytes_written", "global bytes written"},
     &Counters::globalBytesWritten},
    {{"matrix_cycles", "matrix unit cycles"}, &Counters::matrixCycles}};

/// In the order of Stall.
static constexpr Name kStalls[kNumStalls] = {
    {"matrix_unit", "matrix unit busy"},   {"vector_unit", "vector unit busy"},
    {"dependency", "operand not ready"},   {"lds_queue", "LDS queue full"},
    {"memory_queue", "memory queue full"}, {"wait_lds", "waiting for LDS"},
    {"wait_memory", "waiting for memory"}, {"barrier", "at a barrier"}};

/// In the order of Resource.
static constexpr Name kResources[kNumResources] = {
    {"launch", "launch"},
    {"matrix_units", "matrix units"},
    {"vector_units", "vector units"},
    {"lds", "LDS"},
    {"first_cache", "first cache"},
    {"l2", "L2"},
    {"fabric", "fabric"},
    {"main_memory", "main memory"},
    {"atomics", "atomics"}};

StringRef pumice::sim::getLabel(Resource resource) {
  return kResources[unsigned(resource)].label;
}

StringRef pumice::sim::getLabel(Bound bound) {
  constexpr StringRef kWaits[] = {"power", "too few workgroups",
                                  "memory latency", "LDS latency",
                                  "instruction issue"};
  auto index = unsigned(bound);
  return index < kNumResources ? getLabel(Resource(index))
                               : kWaits[index - kNumResources];
}

/// The resource that is busiest, if it is busy for most of the time. Otherwise
/// the chip waits, and this says for what.
Bound ModelReport::getBound() const {
  constexpr double kMostOfTheTime = 0.55;
  const double *busiest = max_element(usage);
  auto resource = Resource(busiest - usage.begin());
  bool isThrottled = gigahertz < 0.9 * peakGigahertz;
  if (isThrottled && resource == Resource::MatrixUnits)
    return Bound::Power;
  if (*busiest >= kMostOfTheTime)
    return Bound(resource);
  if (2 * busyUnits <= units)
    return Bound::FewWorkgroups;

  auto get = [&](Stall stall) { return stallCycles[unsigned(stall)]; };
  double stalled = sum_of(stallCycles);
  // Waves at a barrier wait for whatever holds up the others.
  std::pair<double, Bound> causes[] = {
      {get(Stall::WaitMemory) + get(Stall::MemoryQueue), Bound::MemoryLatency},
      {get(Stall::WaitLds) + get(Stall::LdsQueue), Bound::LdsLatency},
      {matrixPeakShare * units / busyUnits * waveCycles, Bound::MatrixUnits},
      {waveCycles - stalled + get(Stall::VectorUnit) + get(Stall::Dependency),
       Bound::InstructionIssue}};
  auto [cycles, cause] = *max_element(causes);
  double launch = usage[unsigned(Resource::Launch)];
  return launch > (1 - launch) * cycles / waveCycles ? Bound::Launch : cause;
}

std::string Stats::summarize() const {
  return formatv("{0:f2} microseconds on the {1}, modelled{2}: {3:f1} TFLOPS, "
                 "{4:f0} GB/s of main memory, bound by {5}",
                 modelledMicroseconds, model.product,
                 model.isCalibrated ? "" : " (uncalibrated)", getTeraflops(),
                 getGigabytesPerSecond(), getLabel(model.getBound()));
}

static void printNumber(json::OStream &out, StringRef key, double value) {
  out.attributeBegin(key);
  out.rawValue(formatv("{0:f4}", value).str());
  out.attributeEnd();
}

static void printModel(json::OStream &out, const ModelReport &model) {
  out.attribute("product", model.product);
  out.attribute("calibrated", model.isCalibrated);
  out.attribute("bound", getLabel(model.getBound()));
  printNumber(out, "gigahertz", model.gigahertz);
  printNumber(out, "start_microseconds", model.startMicroseconds);
  printNumber(out, "prefill_microseconds", model.prefillMicroseconds);
  out.attribute("l2_bytes", model.l2Bytes);
  out.attribute("fabric_bytes", model.fabricBytes);
  out.attribute("memory_bytes", model.memoryBytes);
  out.attributeObject("usage", [&] {
    for (auto [name, share] : zip(kResources, model.usage))
      printNumber(out, name.key, share);
  });
  out.attribute("units", model.units);
  out.attribute("vgprs", model.vgprs);
  out.attribute("lds_bytes", model.ldsBytes);
  out.attribute("workgroups_per_unit", model.workgroupsPerUnit);
  out.attribute("waves_per_simd", model.wavesPerSimd);
  out.attribute("occupancy_limit", model.occupancyLimit);
  printNumber(out, "rounds", model.rounds);
  out.attribute("matrix_bound_cycles", model.matrixBoundCycles);
  out.attribute("dram_bound_cycles", model.dramBoundCycles);
  printNumber(out, "matrix_peak_share", model.matrixPeakShare);
  printNumber(out, "wave_cycles", model.waveCycles);
  out.attributeObject("stall_cycles", [&] {
    for (auto [name, cycles] : zip(kStalls, model.stallCycles))
      printNumber(out, name.key, cycles);
  });
}

void Stats::printJson(raw_ostream &os) const {
  json::OStream out(os, 2);
  out.object([&] {
    out.attribute("sampled", sampled);
    out.attributeObject("instructions", [&] {
      for (const CounterName &name : kInstructionCounters)
        out.attribute(name.key, counters.*name.counter);
    });
    for (const CounterName &name : kOtherCounters)
      out.attribute(name.key, counters.*name.counter);
    out.attribute("modelled_cycles", modelledCycles);
    printNumber(out, "modelled_microseconds", modelledMicroseconds);
    // An empty grid takes no time, and JSON has no NaN.
    bool hasRun = modelledMicroseconds > 0;
    printNumber(out, "modelled_tflops", hasRun ? getTeraflops() : 0);
    printNumber(out, "modelled_gigabytes_per_second",
                hasRun ? getGigabytesPerSecond() : 0);
    if (!whatIfMicroseconds.empty())
      out.attribute("what_if_microseconds", json::Array(whatIfMicroseconds));
    out.attributeObject("model", [&] { printModel(out, model); });
  });
  os << '\n';
}

void Stats::printTable(raw_ostream &os) const {
  auto row = [&](StringRef label, uint64_t value) -> raw_ostream & {
    return os << formatv("  {0,-24}{1,18:N}", label, value);
  };
  StringRef origin = sampled ? " (scaled from a sample)" : "";
  os << "Instructions, summed over waves" << origin << "\n";
  for (const CounterName &name : kInstructionCounters)
    row(name.label, counters.*name.counter) << '\n';
  os << "Counters" << origin << "\n";
  for (const CounterName &name : kOtherCounters)
    row(name.label, counters.*name.counter) << '\n';

  os << "Model\n";
  row("modelled cycles", modelledCycles) << '\n';
  row("matrix bound", model.matrixBoundCycles)
      << formatv("  {0:P1} of peak\n", model.matrixPeakShare);
  row("main memory bound", model.dramBoundCycles) << '\n';
  row("clock, MHz", std::llround(1000 * model.gigahertz))
      << formatv("  of {0:f0}\n", 1000 * model.peakGigahertz);
  row("bytes to the L2", model.l2Bytes) << '\n';
  row("bytes past the L2", model.fabricBytes) << '\n';
  row("bytes to main memory", model.memoryBytes) << '\n';
  row("units", model.units) << formatv("  {0:f2} rounds\n", model.rounds);
  row("workgroups per unit", model.workgroupsPerUnit)
      << formatv("  limited by {0} ({1} VGPRs, {2} bytes of LDS)\n",
                 model.occupancyLimit, model.vgprs, model.ldsBytes);
  row("waves per SIMD", model.wavesPerSimd) << '\n';

  os << "Share of the modelled time that each is busy\n";
  for (auto [name, share] : zip(kResources, model.usage))
    os << formatv("  {0,-24}{1,18:P1}\n", name.label, share);

  os << "Modelled cycles of an average wave\n";
  auto share = [&](StringRef label, double cycles) {
    row(label, std::llround(cycles))
        << formatv("  {0,6:P1}\n", cycles / std::max(model.waveCycles, 1.0));
  };
  double issuing = model.waveCycles;
  for (double cycles : model.stallCycles)
    issuing -= cycles;
  share("issuing", std::max(issuing, 0.0));
  for (auto [name, cycles] : zip(kStalls, model.stallCycles))
    share(name.label, cycles);
  os << summarize() << '\n';
}

void Stats::printProfile(raw_ostream &os) const {
  os << "offset  executed    stalled  conflicts      lines  instruction\n";
  auto cell = [&](double value) {
    os << formatv("{0,11}", value < 0.5 ? "." : formatv("{0:f0}", value).str());
  };
  for (const ProfileLine &line : profile) {
    os << formatv("{0,6:x-}{1,10:f1}", line.address, line.executions);
    cell(line.stallCycles);
    cell(line.conflictCycles);
    cell(line.lines);
    os << "  " << line.text << '\n';
  }
}
