// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `bench/fit_costs.py` rewrites the first two tables.

#include "pumice/Schedule/CycleCosts.h"

using namespace pumice;

// clang-format off
static constexpr CycleCosts kCdna = {
    .trip = 3.64, .secondBuffer = 2.98, .load = 0.282, .gather = 0.758,
    .gatherSingly = 3.37, .division = 2.06, .shuffle = 2.18,
    .fragmentCopy = 0.173, .fused = 0.406, .epilogue = 0.568, .score = 8.05,
    .scoreOperation = 1.73, .row = 33.6, .copy = 1, .start = 144,
    .startLoad = 1.28, .startGather = 2.78, .vectorIssue = 1.86,
    .ldsIssue = 5.92, .loadIssue = 2.3, .matrixGap = 0.848,
    .exposedIssue = 0.0443, .lds = 0.849, .conflict = 1.65, .request = 0.793,
    .fragmentRequest = 1.57, .interleaving = 0.39, .miss = 1.87,
    .store = 1.61, .wideStore = 2.26, .partialStore = 0.288,
    .wideConflict = 1.79, .cacheBytes = 42000, .memory = 103,
    .prefetch = 1130, .fragmentWait = 160, .gatherWait = 19.5,
    .barrier = 51.4, .singleBarrier = 152, .sharedRows = 561,
    .writeWait = 1.45, .writeShadow = 0.0518, .fragmentQueue = 0.0224,
    .loadWait = 0.16, .launch = 1560, .inWave = 2.52, .inChain = 2.17,
    .inEnds = 1.33, .perWave = 0.429, .amongGroups = 3, .hiding = 3.52,
    .lastEnds = 1.12, .earlierEnds = 0.404, .imbalance = 0.0717,
    .arrival = 4950, .turn = 32.2, .stackWait = 889, .mergeByte = 0.0195,
    .stateStore = 1.2, .stepWait = 71.2, .handOver = 1.06, .kernel = 1120,
    .fetch = 3.46, .prefill = 3210, .matrixEnergy = 0.0917,
    .wideEnergy = 0.139, .vectorEnergy = 0.0823, .ldsEnergy = 0.0559,
    .byteEnergy = 0.0151, .memoryByte = 0.0817, .amongLimits = 1.37,
    .workspaceByte = 3.4};
static constexpr CycleCosts kRdna = {
    .trip = 1.56, .secondBuffer = 12.4, .load = 0.43, .gather = 1.09,
    .gatherSingly = 1.36, .division = 3.31, .shuffle = 0.682,
    .fragmentCopy = 1.23, .fused = 0.291, .epilogue = 0.449, .score = 3.5,
    .scoreOperation = 0.42, .row = 57.6, .copy = 0.856, .start = 108,
    .startLoad = 2.55, .startGather = 6.27, .vectorIssue = 0.519,
    .ldsIssue = 3.56, .loadIssue = 2.52, .matrixGap = 0.121,
    .exposedIssue = 0.0196, .lds = 0.713, .conflict = 0.381, .request = 1.16,
    .fragmentRequest = 0.372, .interleaving = 0.45, .miss = 0.785,
    .store = 8.19, .wideStore = 1.5, .partialStore = 0.269, .wideConflict = 1,
    .cacheBytes = 11400, .memory = 532, .prefetch = 742, .fragmentWait = 38.6,
    .gatherWait = 36.2, .barrier = 149, .singleBarrier = 59.7,
    .sharedRows = 477, .writeWait = 1.68, .writeShadow = 0.413,
    .fragmentQueue = 0.139, .loadWait = 3.76, .launch = 740, .inWave = 1.75,
    .inChain = 1.24, .inEnds = 0.504, .perWave = 0.0154, .amongGroups = 3.37,
    .hiding = 1.67, .lastEnds = 0.918, .earlierEnds = 0.135,
    .imbalance = 0.0781, .arrival = 3000, .turn = 51.6, .stackWait = 1540,
    .mergeByte = 0.0238, .stateStore = 0.966, .stepWait = 57.5,
    .handOver = 0.982, .kernel = 1240, .fetch = 3.01, .prefill = 3400,
    .matrixEnergy = 0.0226, .wideEnergy = 0.1, .vectorEnergy = 0.0357,
    .ldsEnergy = 0.0339, .byteEnergy = 0.00241, .memoryByte = 0.12,
    .amongLimits = 2.78, .workspaceByte = 2.1};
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
    .imbalance = 0.0749, .arrival = 4500, .turn = 10, .stackWait = 1500, .mergeByte = 0.02,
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
