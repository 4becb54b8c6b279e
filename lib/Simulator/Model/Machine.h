// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The constants of the cycle model, and how many workgroups a chip holds.
// docs/simulator.md gives the source of each.

#ifndef PUMICE_LIB_SIMULATOR_MODEL_MACHINE_H
#define PUMICE_LIB_SIMULATOR_MODEL_MACHINE_H

#include "Dispatch.h"

namespace pumice::sim {

/// All times are in cycles of the shader clock.
struct Timing {
  /// Between two instructions of a wave, and two of one kind on a SIMD.
  unsigned issue;
  /// For each Rate, how long the vector unit is busy.
  std::array<unsigned, 6> vectorBusy;
  /// Whether transcendentals run beside other vector instructions.
  bool hasTranscendentalUnit;
  /// From the end of an instruction's time in its unit to a use of its result.
  unsigned vectorDelay, scalarDelay, matrixDelay;
  /// The rates at which one CU reads its first cache, and fills it.
  unsigned cacheBytesPerCycle, fillBytesPerCycle;
  unsigned cacheBytes;

  static constexpr unsigned kTakenBranch = 16;
  static constexpr unsigned kBarrier = 16;
  static constexpr unsigned kScalarLoadLatency = 200;
  static constexpr unsigned kLdsLatency = 64;
  static constexpr unsigned kHitLatency = 120;
  static constexpr unsigned kMissLatency = 500;
  static constexpr unsigned kAddressesPerCycle = 16;
  /// How much work may be queued before a pipe refuses an instruction.
  static constexpr unsigned kLdsBacklog = 64;
  static constexpr unsigned kMemoryBacklog = 256;

  static Timing get(const Chip &chip);
};

/// A unit is what holds a workgroup: a CU, or on RDNA usually a pair of them.
struct Occupancy {
  unsigned units, cusPerUnit, simdsPerUnit;
  unsigned workgroupsPerUnit;
  llvm::StringRef limit;

  /// Fails if not even one workgroup fits.
  static llvm::Expected<Occupancy> get(const Dispatch &dispatch,
                                       unsigned computeUnits);
};

} // namespace pumice::sim

#endif // PUMICE_LIB_SIMULATOR_MODEL_MACHINE_H
