// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the simulator reports about a launch: counters, which are exact unless
// the launch was sampled, and the estimate of its cycle model.

#ifndef PUMICE_SIMULATOR_STATS_H
#define PUMICE_SIMULATOR_STATS_H

#include "llvm/Support/raw_ostream.h"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace pumice::sim {

struct Counters {
  /// Instructions, counted once for each wave that executes them. `total` also
  /// has the waits, barriers and hints, which are in no class.
  uint64_t matrix = 0, valu = 0, salu = 0, lds = 0, vmem = 0, total = 0;
  /// Barriers, counted once for each wave that arrives.
  uint64_t barriers = 0;
  uint64_t ldsBytesMoved = 0, ldsConflictCycles = 0;
  uint64_t globalBytesRead = 0, globalBytesWritten = 0;
  /// The time for which the matrix units are busy, summed over all of them.
  uint64_t matrixCycles = 0;
};

/// Why a wave could not issue its next instruction.
enum class Stall : uint8_t {
  MatrixUnit,
  VectorUnit,
  Dependency,
  LdsQueue,
  MemoryQueue,
  WaitLds,
  WaitMemory,
  Barrier,
};
inline constexpr unsigned kNumStalls = 8;

/// The working behind Stats::modelledCycles.
struct ModelReport {
  /// Places that hold a workgroup: CUs on gfx9, and WGPs from gfx10 on.
  unsigned units = 0;
  unsigned vgprs = 0, ldsBytes = 0;
  unsigned workgroupsPerUnit = 0, wavesPerSimd = 0;
  /// "registers", "lds" or "waves".
  std::string occupancyLimit;
  /// The grid, in multiples of what the chip holds at once.
  double rounds = 0;
  /// The least that the matrix units, and main memory, need for the launch.
  uint64_t matrixBoundCycles = 0, dramBoundCycles = 0;
  /// matrixBoundCycles / modelledCycles.
  double matrixPeakShare = 0;
  /// The life of an average wave, and the part of it lost to each Stall.
  double waveCycles = 0;
  std::array<double, kNumStalls> stallCycles = {};
};

/// One instruction, as an average wave of the sampled workgroups meets it.
struct ProfileLine {
  uint64_t address = 0;
  std::string text;
  double executions = 0, stallCycles = 0, conflictCycles = 0;
  /// Cache lines requested.
  double lines = 0;
};

struct Stats {
  Counters counters;
  /// The counters are scaled up from a few workgroups.
  bool sampled = false;
  uint64_t modelledCycles = 0;
  ModelReport model;
  /// Empty without Options::profile.
  std::vector<ProfileLine> profile;

  /// The stats file.
  void printJson(llvm::raw_ostream &os) const;
  void printTable(llvm::raw_ostream &os) const;
  void printProfile(llvm::raw_ostream &os) const;
};

} // namespace pumice::sim

#endif // PUMICE_SIMULATOR_STATS_H
