// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// How the work of one dot falls to the waves of a workgroup, and how its
// operands reach them.

#ifndef PUMICE_SCHEDULE_WAVETILE_H
#define PUMICE_SCHEDULE_WAVETILE_H

#include "pumice/Schedule/Graph.h"

namespace pumice {

struct Schedule;

inline constexpr double kLineBytes = 128;

/// Where a tile lies in memory.
struct Footprint {
  /// The bytes that it spans, and those of the cache lines that it touches.
  double bytes = 0, lineBytes = 0;

  static Footprint get(const Schedule &schedule, const Access &access);
};

/// One tile of an operand, on its way from memory to the dot.
struct OperandTile {
  enum class Route : uint8_t {
    /// No other wave needs it, so it is loaded as fragments.
    SkipsLds,
    /// It is loaded, and then written to LDS.
    ThroughLds,
    /// It is copied to LDS with no register between.
    CopiedToLds,
  };

  Route route = Route::ThroughLds;
  /// It is no work of the dot's loop: it was fetched before that, or comes of
  /// another dot.
  bool isResident = false;
  double elements = 0;
  /// A thread's loads, the bytes of each, and its writes to LDS.
  double loads = 0, loadBytes = 0, writes = 0;
  Footprint footprint;
  /// The taps that take turns in memory. A thread holds them all, so each of
  /// its loads meets all of its lines.
  double interleaved = 1;
  /// Memory runs across K, so the registers or the read transpose it.
  bool isShuffled = false, isReadTransposed = false;
  /// How many of a thread's multiply-adds, for one column, take each element.
  double reuse = 1;
  /// Its buffers in LDS.
  double buffers = 1;
  /// The bytes of its scales for a matrix instruction, and the trips for which
  /// a row of them is loaded at once.
  double scaleBytes = 0, scaleTrips = 1;
  /// Its masks change from trip to trip.
  bool isGathered = false;
  /// How many coordinates each load must find by division.
  double divisions = 0;
  /// An asynchronous instruction reads it in LDS.
  bool staysInLds = false;
  /// Producers copy it; and with no lane's help, as it is a box.
  bool isProduced = false, isBox = false;

  bool skipsLds() const { return route == Route::SkipsLds; }
  bool isCopied() const { return route == Route::CopiedToLds; }
};

/// One trip of a dot, for one worker: a wave, or without a matrix instruction a
/// thread.
struct WaveTile {
  const Contraction *contraction;
  const MatrixInstruction *instruction;
  /// The index of the loop whose reducer it is.
  unsigned loop;
  double workers = 1, lanes = 1;
  /// The extents of its results, and of the square that one instruction gives.
  double batch = 1, block = 1;
  std::array<double, 2> own = {};
  /// The K of a trip and of one LDS read, and the workers that share a tile's.
  double k = 1, kPerRead = 1, slices = 1;
  /// Of an element, and how many lanes hold each.
  double bytes = 1, copies = 1;
  /// How often it runs for each tile of the leading contraction's result, and
  /// whether its loads run a trip ahead.
  double trips = 1;
  bool isPrefetched = false;
  /// As in DotPlan. Each step counts as a trip.
  double steps = 1;
  /// Whether other waves have the same rows.
  bool sharesRows = false;
  /// The instructions that a block of results takes for each step along K.
  double parts = 1;
  std::array<OperandTile, 2> operands = {};

  /// For an asynchronous instruction: the side that the waves of a group share
  /// out.
  unsigned dealtSide = 0;

  bool isAsync() const { return instruction && instruction->isAsync(); }
  /// How many rows of the side that is not dealt out one asynchronous
  /// instruction takes.
  double getInstructionRows() const;
  /// Those that a thread holds.
  double getResults() const { return batch * own[0] * own[1] / lanes; }
  /// Its matrix instructions, if it has any.
  double getMultiplications() const {
    return parts * batch * own[0] * own[1] * k /
           (block * block * instruction->form->getExtent('k'));
  }
  /// For `elements` of each of the worker's batch.
  double getOperandRegisters(double elements) const {
    return batch * elements * bytes * copies / 4 / lanes;
  }
};

} // namespace pumice

#endif // PUMICE_SCHEDULE_WAVETILE_H
