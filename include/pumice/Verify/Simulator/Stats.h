// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the simulator reports about a launch: counters, which are exact unless
// the launch was sampled, and the estimate of its time model.

#ifndef PUMICE_VERIFY_SIMULATOR_STATS_H
#define PUMICE_VERIFY_SIMULATOR_STATS_H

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

  bool operator==(const Counters &) const = default;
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

/// What can take up a launch's time. The first is the start and the prefills.
enum class Resource : uint8_t {
  Launch,
  MatrixUnits,
  VectorUnits,
  Lds,
  FirstCache,
  L2,
  Fabric,
  MainMemory,
  Atomics,
};
inline constexpr unsigned kNumResources = 9;

/// What limits a launch: a Resource, in their order, or else why the chip
/// waits.
enum class Bound : uint8_t {
  Launch,
  MatrixUnits,
  VectorUnits,
  Lds,
  FirstCache,
  L2,
  Fabric,
  MainMemory,
  Atomics,
  Power,
  FewWorkgroups,
  MemoryLatency,
  LdsLatency,
  InstructionIssue,
};

/// A few words, such as "main memory".
llvm::StringRef getLabel(Resource resource);
llvm::StringRef getLabel(Bound bound);

/// For each Resource, the share of the time for which it is busy, in the mean
/// over the whole chip.
using Usage = std::array<double, kNumResources>;

/// The working behind the modelled time.
struct ModelReport {
  std::string product;
  /// Whether the chip's constants were fitted to times from a real GPU.
  bool isCalibrated = false;
  /// The first is lower if the launch would otherwise draw too much power.
  double gigahertz = 0, peakGigahertz = 0;
  /// As on the data sheet. The first is for the launch's own matrix
  /// instructions, and 0 without any.
  double peakTeraflops = 0, peakGigabytesPerSecond = 0;
  /// Those of the matrix instructions, padding included.
  double matrixOperations = 0;
  double startMicroseconds = 0, prefillMicroseconds = 0;
  /// What reaches the L2s, what passes them, and what reaches main memory.
  uint64_t l2Bytes = 0, fabricBytes = 0, memoryBytes = 0;
  Usage usage = {};

  /// Places that hold a workgroup: CUs on gfx9, and WGPs from gfx10 on.
  unsigned units = 0, busyUnits = 0;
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

  Bound getBound() const;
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
  /// The workgroups' cycles, and the whole launch's time.
  uint64_t modelledCycles = 0;
  double modelledMicroseconds = 0;
  std::vector<double> whatIfMicroseconds;
  /// The fewer of Launch::operations and those of the matrix instructions.
  double operations = 0;
  ModelReport model;
  /// Empty without Options::profile.
  std::vector<ProfileLine> profile;

  double getTeraflops() const {
    return operations / modelledMicroseconds / 1e6;
  }
  /// To and from main memory.
  double getGigabytesPerSecond() const {
    return double(model.memoryBytes) / modelledMicroseconds / 1e3;
  }
  /// The time, both rates and the bound, in a sentence.
  std::string summarize() const;

  /// The stats file.
  void printJson(llvm::raw_ostream &os) const;
  void printTable(llvm::raw_ostream &os) const;
  void printProfile(llvm::raw_ostream &os) const;
};

} // namespace pumice::sim

#endif // PUMICE_VERIFY_SIMULATOR_STATS_H
