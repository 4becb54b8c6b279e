// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What is read off a schedule, so that configs can be ranked without compiling
// them. The model knows the matrix unit, LDS and memory bandwidth, registers,
// and how many rounds the grid takes on the card.

#ifndef PUMICE_SCHEDULE_ESTIMATE_H
#define PUMICE_SCHEDULE_ESTIMATE_H

#include "pumice/Schedule/CycleCosts.h"
#include "pumice/Schedule/RegisterCosts.h"
#include "pumice/Schedule/Schedule.h"

namespace pumice {

struct Estimate {
  /// Vector registers of a thread, and bytes of a workgroup.
  int64_t registers = 0, ldsBytes = 0;
  /// Of the whole launch; infinite unless the registers and LDS should fit.
  double cycles = 0;
  /// Roughly how many a thread's code has.
  double instructions = 0;
  /// Whether the registers should suffice without spills, and the code be short
  /// enough to compile quickly.
  bool fitsRegisters = false;
  bool fitsLds = false;
  /// Whether some operand should reach LDS by direct copies.
  bool copies = false;

  /// What the cycles are made of, if they are finite.
  struct Terms {
    /// What the launch would take if only the grid's rounds, the power limit or
    /// main memory counted, and what its merge adds.
    double grid, power, memory, merge;
    /// Those of a workgroup if nothing overlapped; then what it asks of each
    /// unit, waits for, and spends outside its loops.
    double workgroup, matrix, vector, lds, caches, latency, ends;
    /// The workgroups that fit a compute unit.
    double resident;
  } terms = {};

  /// The model counts the cycles of a clock that never changes.
  double getMicroseconds() const { return cycles / 2400; }
  bool fits() const { return fitsRegisters && fitsLds; }

  static Estimate get(const Schedule &schedule, const CycleCosts &costs);
  static Estimate get(const Schedule &schedule) {
    return get(schedule, CycleCosts::get(schedule.getFamily()));
  }
};

/// The vector registers of a thread, as likely too few as too many.
double estimateRegisters(const Schedule &schedule, const RegisterCosts &costs);

/// The configs that are likely to win and should fit, the best first.
SmallVector<PerfConfig> rankConfigs(const Graph &graph, const Machine &machine);

/// For some graphs those are few. These are all with tiles of powers of two.
SmallVector<PerfConfig> rankUnlikelyConfigs(const Graph &graph,
                                            const Machine &machine);

/// `config`, which merges, with the split that suits `graph` best or with none.
/// No floats are added atomically under it either.
PerfConfig chooseSplit(const Graph &graph, const Machine &machine,
                       const PerfConfig &config);

/// A config that needs less than the schedule's; none if that is the smallest.
std::optional<PerfConfig> shrinkConfig(const Schedule &schedule,
                                       bool lacksRegisters);

} // namespace pumice

#endif // PUMICE_SCHEDULE_ESTIMATE_H
