// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A perf config: the choices that tuning makes for a kernel.

#ifndef PUMICE_DIALECT_ROCK_IR_PERFCONFIG_H
#define PUMICE_DIALECT_ROCK_IR_PERFCONFIG_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace pumice {

/// A schedule follows it as far as the extents and instructions allow.
struct PerfConfig {
  /// Written `attn:`, for a chain of contractions; otherwise `gemm:`.
  bool isChained = false;

  /// The tile of the (first) contraction's result, and its K.
  int64_t mPerBlock = 32, nPerBlock = 32, kPerBlock = 16;
  /// The tile width of the last contraction's result; 0 is all of it.
  int64_t nPerBlockG1 = 0;

  int64_t numWaves = 4;
  /// The rows of the matrix instruction; 0 is the target's default.
  int64_t matrixInstrNonkdim = 0;
  int64_t splitKFactor = 1;
  /// 1 is no pipelining, 2 prefetches into registers, and 3 also alternates
  /// between two buffers in LDS.
  int64_t numStages = 1;
  /// The tile rows that consecutive workgroups share; 0 is automatic.
  int64_t gridGroupSize = 0;

  /// How many workgroups share the longest reduction, and merge their states
  /// in the kernel's workspace.
  int64_t numSplits = 1;
  /// Only the last so many tiles of the grid are split; 0 is all of them.
  int64_t splitTiles = 0;
  /// In a chain: the K that the last contraction takes at a time, from a tile
  /// that the one before leaves in LDS; 0 is all of it, from registers.
  int64_t kPerBlockG1 = 0;
  /// At least so many groups of waves or threads each take a part of a tile's
  /// K, and so have more results each.
  int64_t numSlices = 1;

  // rocMLIR's knobs: 1 is on, and 0 and -1 are off.
  /// Half of the waves multiply while the others do the rest of a trip.
  int64_t useBlockPingpong = -1;
  /// A product of two f32 is taken as three products of bf16.
  int64_t useBf16x3ForF32 = -1;

  static llvm::Expected<PerfConfig> parse(llvm::StringRef text);
  std::string str() const;

  auto operator<=>(const PerfConfig &) const = default;
};

} // namespace pumice

#endif // PUMICE_DIALECT_ROCK_IR_PERFCONFIG_H
