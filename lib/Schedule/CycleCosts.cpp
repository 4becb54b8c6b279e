// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `bench/fit_costs.py` rewrites the first two tables.

#include "pumice/Schedule/CycleCosts.h"

using namespace pumice;

// clang-format off
static constexpr CycleCosts kCdna = {
    .trip = 3.64, .secondBuffer = 3.34, .load = 0.274, .gather = 0.795,
    .gatherSingly = 3.48, .division = 2.07, .shuffle = 2.2,
    .fragmentCopy = 0.179, .fused = 0.433, .epilogue = 0.543, .score = 8.01,
    .scoreOperation = 1.51, .row = 34.1, .copy = 1, .start = 146,
    .startLoad = 1.26, .startGather = 2.96, .vectorIssue = 1.03,
    .ldsIssue = 6.33, .loadIssue = 2.47, .matrixGap = 0.904,
    .exposedIssue = 0.0496, .lds = 0.872, .conflict = 1.57, .request = 0.731,
    .fragmentRequest = 1.79, .interleaving = 0.42, .miss = 1.88,
    .store = 1.75, .wideStore = 2.51, .partialStore = 0.32,
    .wideConflict = 1.52, .cacheBytes = 44200, .memory = 102,
    .prefetch = 1150, .fragmentWait = 164, .gatherWait = 22, .barrier = 57.5,
    .singleBarrier = 149, .sharedRows = 596, .writeWait = 1.57,
    .writeShadow = 0.0585, .fragmentQueue = 0.0224, .loadWait = 0.301,
    .launch = 1490, .inWave = 2.38, .inChain = 1.96, .inEnds = 1.44,
    .perWave = 0.492, .amongGroups = 2.95, .hiding = 3.41, .lastEnds = 1.15,
    .earlierEnds = 0.394, .imbalance = 0.0723, .arrival = 4750, .turn = 25.3,
    .stackWait = 1100, .mergeByte = 0.0213, .stateStore = 1.26,
    .stepWait = 58.9, .handOver = 1.03, .kernel = 1470, .fetch = 3.84,
    .prefill = 3110, .matrixEnergy = 0.117, .wideEnergy = 0.166,
    .vectorEnergy = 0.0995, .ldsEnergy = 0.0623, .byteEnergy = 0.0157,
    .memoryByte = 0.0988, .amongLimits = 1.6, .workspaceByte = 2.82};
static constexpr CycleCosts kRdna = {
    .trip = 1.68, .secondBuffer = 12.7, .load = 0.393, .gather = 1.13,
    .gatherSingly = 1.08, .division = 3.44, .shuffle = 0.72,
    .fragmentCopy = 1.38, .fused = 0.295, .epilogue = 0.511, .score = 3.81,
    .scoreOperation = 0.431, .row = 60.2, .copy = 0.934, .start = 112,
    .startLoad = 2.79, .startGather = 6.24, .vectorIssue = 0.458,
    .ldsIssue = 2.9, .loadIssue = 2.24, .matrixGap = 0.136,
    .exposedIssue = 0.0214, .lds = 0.64, .conflict = 0.383, .request = 1.03,
    .fragmentRequest = 0.4, .interleaving = 0.492, .miss = 0.761,
    .store = 6.79, .wideStore = 1.5, .partialStore = 0.263, .wideConflict = 1,
    .cacheBytes = 13400, .memory = 681, .prefetch = 751, .fragmentWait = 39.3,
    .gatherWait = 36.2, .barrier = 149, .singleBarrier = 59.2,
    .sharedRows = 477, .writeWait = 1.79, .writeShadow = 0.391,
    .fragmentQueue = 0.146, .loadWait = 3.46, .launch = 792, .inWave = 1.61,
    .inChain = 1.17, .inEnds = 0.506, .perWave = 0.0164, .amongGroups = 3.18,
    .hiding = 1.7, .lastEnds = 0.976, .earlierEnds = 0.117,
    .imbalance = 0.0788, .arrival = 2940, .turn = 32.5, .stackWait = 1590,
    .mergeByte = 0.0245, .stateStore = 0.998, .stepWait = 52.4,
    .handOver = 0.993, .kernel = 1330, .fetch = 2.83, .prefill = 3400,
    .matrixEnergy = 0.0278, .wideEnergy = 0.1, .vectorEnergy = 0.0375,
    .ldsEnergy = 0.0368, .byteEnergy = 0.00305, .memoryByte = 0.125,
    .amongLimits = 2.9, .workspaceByte = 1.62};
// The simulator says nothing about Hopper. These rank its configs well enough on
// a real one, and no script rewrites them.
static constexpr CycleCosts kHopper = {
    .trip = 3.5, .secondBuffer = 5.33, .load = 0.234, .gather = 0.942,
    .gatherSingly = 2.43, .division = 2.56, .shuffle = 1.68,
    .fragmentCopy = 0.177, .fused = 0.354, .epilogue = 0.418, .score = 8.25,
    .scoreOperation = 0.946, .row = 27.8, .copy = 1, .start = 155,
    .startLoad = 0.858, .startGather = 3.7, .vectorIssue = 0.596,
    .ldsIssue = 7.78, .loadIssue = 2.81, .matrixGap = 1.22,
    .exposedIssue = 0.0623, .lds = 0.982, .conflict = 0.982, .request = 0.573,
    .fragmentRequest = 0.938, .interleaving = 0.398, .miss = 1.01, .store = 2.07,
    .wideStore = 3.57, .partialStore = 0.557, .wideConflict = 0.849,
    .cacheBytes = 45300, .memory = 101, .prefetch = 581, .fragmentWait = 107,
    .gatherWait = 34, .barrier = 97.9, .singleBarrier = 146,
    .sharedRows = 479, .writeWait = 1.4, .writeShadow = 0.0834,
    .fragmentQueue = 0.0221, .loadWait = 1.28, .launch = 347, .inWave = 2.42,
    .inChain = 2.45, .inEnds = 1.33, .perWave = 0.44, .amongGroups = 2.98,
    .hiding = 2.04, .lastEnds = 0.963, .earlierEnds = 0.631,
    .imbalance = 0.0749, .arrival = 3000, .turn = 10, .stackWait = 1500, .mergeByte = 0.02,
    .stateStore = 1, .stepWait = 50, .handOver = 1};
// clang-format on

const CycleCosts &CycleCosts::get(const Family &family) {
  switch (family.simd.kind) {
  case Simd::Kind::Cdna:
    return kCdna;
  case Simd::Kind::Rdna:
    return kRdna;
  case Simd::Kind::Hopper:
    return kHopper;
  }
  llvm_unreachable("every kind of SIMD has its costs");
}
