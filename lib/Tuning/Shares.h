// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// How the work of a tiling plan will fall to waves and threads. This foresees
// what the layout passes do, without building IR.

#ifndef PUMICE_LIB_TUNING_SHARES_H
#define PUMICE_LIB_TUNING_SHARES_H

#include "pumice/Tiling/TilingPlan.h"

namespace pumice {

inline constexpr double kLineBytes = 128;

/// Where a tile lies in memory.
struct Footprint {
  /// The bytes that it spans, and those of the cache lines that it touches.
  double bytes = 0, lineBytes = 0;

  static Footprint get(const TilingPlan &plan, const OperandSource &source);
};

/// One tile of an operand, on its way from memory to LDS.
struct OperandShare {
  double elements = 0;
  /// A thread's loads, the bytes of each, and its writes to LDS.
  double loads = 0, loadBytes = 0, writes = 0;
  Footprint footprint;
  /// The taps that take turns in memory. A thread holds them all, so each of
  /// its loads meets all of its lines.
  double interleaved = 1;
  /// It is loaded or computed into registers, and is no work of its loop.
  bool isResident = false;
  /// No other wave needs it, so it is loaded as fragments and skips LDS.
  bool isDirect = false;
  /// Memory runs across the depth, so the registers or the read transpose it.
  bool isShuffled = false, isReadTransposed = false;
  /// Its buffers in LDS. A direct copy fills them with no register between.
  double buffers = 1;
  bool isCopied = false;
  /// Its masks change from trip to trip.
  bool isGathered = false;
  /// How many coordinates each load must find by division.
  double divisions = 0;
};

/// One trip of a contraction, for one worker: a wave, or without a matrix
/// instruction a thread.
struct ContractionShare {
  const Contraction *contraction;
  const MatrixInstruction *instruction;
  double workers = 1, lanes = 1;
  /// The extents of its results, and of the square that one instruction gives.
  double batch = 1, block = 1;
  std::array<double, 2> own = {};
  /// The depth of a trip and of one LDS read, and the workers that share it.
  double depth = 1, slice = 1, spread = 1;
  /// Of an element, and how many lanes hold each.
  double bytes = 1, copies = 1;
  /// How often it runs in a workgroup, and whether its loads run a trip ahead.
  double trips = 1;
  bool isPrefetched = false;
  std::array<OperandShare, 2> operands = {};

  static ContractionShare get(const TilingPlan &plan, const Family &family,
                              unsigned index);

  /// Those that a thread holds.
  double getResults() const { return batch * own[0] * own[1] / lanes; }
  /// Its matrix instructions, if it has any.
  double getMultiplications() const {
    return batch * own[0] * own[1] * depth /
           (block * block * instruction->form->getExtent('k'));
  }
  /// For `elements` of each of the worker's batch.
  double getOperandRegisters(double elements) const {
    return batch * elements * bytes * copies / 4 / lanes;
  }
};

/// The vector registers of a thread, as likely too few as too many.
double estimateRegisters(const TilingPlan &plan, const Family &family,
                         ArrayRef<ContractionShare> shares);

} // namespace pumice

#endif // PUMICE_LIB_TUNING_SHARES_H
