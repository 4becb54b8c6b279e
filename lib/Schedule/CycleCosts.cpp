// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `bench/fit_costs.py` rewrites the first two tables.

#include "pumice/Schedule/CycleCosts.h"

using namespace pumice;

// clang-format off
static constexpr CycleCosts kCdna = {
    .trip = 3.77, .secondBuffer = 3.84, .load = 0.267, .gather = 0.838,
    .gatherSingly = 3.95, .division = 2.39, .shuffle = 2.67,
    .fragmentCopy = 0.189, .fused = 0.513, .epilogue = 0.423, .score = 7.39,
    .scoreOperation = 1.32, .row = 38.3, .copy = 1, .start = 154,
    .startLoad = 1.1, .startGather = 3.17, .vectorIssue = 0.717,
    .ldsIssue = 6.72, .loadIssue = 2.66, .matrixGap = 0.977,
    .exposedIssue = 0.0543, .lds = 0.947, .conflict = 1.27, .request = 0.655,
    .fragmentRequest = 2.32, .interleaving = 0.404, .miss = 2.03, .store = 2.08,
    .wideStore = 2.97, .partialStore = 0.365, .wideConflict = 1.16,
    .cacheBytes = 46900, .memory = 104, .prefetch = 1150, .fragmentWait = 200,
    .gatherWait = 25.6, .barrier = 67, .singleBarrier = 136,
    .sharedRows = 604, .writeWait = 2.04, .writeShadow = 0.0662,
    .fragmentQueue = 0.0226, .loadWait = 0.627, .launch = 778, .inWave = 2.49,
    .inChain = 1.64, .inEnds = 1.35, .perWave = 0.454, .amongGroups = 2.78,
    .hiding = 3.62, .lastEnds = 0.86, .earlierEnds = 0.358,
    .imbalance = 0.0723, .arrival = 3000, .turn = 10, .stackWait = 1500, .mergeByte = 0.02,
    .stateStore = 1, .stepWait = 50, .handOver = 1, .kernel = 2260, .fetch = 4.38, .prefill = 3000,
    .matrixEnergy = 0.154, .wideEnergy = 0.199, .vectorEnergy = 0.124,
    .ldsEnergy = 0.0722, .byteEnergy = 0.018, .memoryByte = 0.0721,
    .amongLimits = 2.07, .workspaceByte = 1};
static constexpr CycleCosts kRdna = {
    .trip = 1.84, .secondBuffer = 12.8, .load = 0.37, .gather = 1.19,
    .gatherSingly = 0.867, .division = 3.54, .shuffle = 0.87,
    .fragmentCopy = 1.63, .fused = 0.313, .epilogue = 0.59, .score = 4,
    .scoreOperation = 0.439, .row = 77.2, .copy = 1.03, .start = 119,
    .startLoad = 3.09, .startGather = 6.16, .vectorIssue = 0.401,
    .ldsIssue = 2.76, .loadIssue = 1.91, .matrixGap = 0.155,
    .exposedIssue = 0.0234, .lds = 0.51, .conflict = 0.384, .request = 0.75,
    .fragmentRequest = 0.415, .interleaving = 0.546, .miss = 0.817, .store = 4.75,
    .wideStore = 1.5, .partialStore = 0.256, .wideConflict = 1,
    .cacheBytes = 16200, .memory = 1090, .prefetch = 719, .fragmentWait = 37.5,
    .gatherWait = 36.3, .barrier = 146, .singleBarrier = 62.8,
    .sharedRows = 468, .writeWait = 2.27, .writeShadow = 0.352,
    .fragmentQueue = 0.154, .loadWait = 3.27, .launch = 876, .inWave = 1.51,
    .inChain = 0.919, .inEnds = 0.478, .perWave = 0.0181, .amongGroups = 2.88,
    .hiding = 1.75, .lastEnds = 1.01, .earlierEnds = 0.0856,
    .imbalance = 0.0799, .arrival = 3000, .turn = 10, .stackWait = 1500, .mergeByte = 0.02,
    .stateStore = 1, .stepWait = 50, .handOver = 1, .kernel = 1540, .fetch = 2.63, .prefill = 3400,
    .matrixEnergy = 0.0374, .wideEnergy = 0.1, .vectorEnergy = 0.04,
    .ldsEnergy = 0.0403, .byteEnergy = 0.00426, .memoryByte = 0.108,
    .amongLimits = 3.58, .workspaceByte = 0.5};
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
