// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `bench/fit_costs.py` rewrites the first two tables.

#include "pumice/Schedule/CycleCosts.h"

using namespace pumice;

// clang-format off
static constexpr CycleCosts kCdna = {
    .trip = 3.59, .secondBuffer = 2.77, .load = 0.306, .gather = 0.75,
    .gatherSingly = 3.4, .division = 1.31, .shuffle = 2.25,
    .fragmentCopy = 0.176, .fused = 0.427, .epilogue = 0.579, .score = 8.86,
    .scoreOperation = 1.82, .row = 29.2, .copy = 1, .start = 160,
    .startLoad = 1.24, .startGather = 2.36, .vectorIssue = 2.04,
    .ldsIssue = 8.09, .loadIssue = 1.65, .matrixGap = 0.855,
    .exposedIssue = 0.0411, .lds = 0.831, .conflict = 1.7, .request = 0.812,
    .fragmentRequest = 1.37, .interleaving = 0.368, .miss = 1.87,
    .store = 1.67, .wideStore = 2.42, .partialStore = 0.271,
    .wideConflict = 1.97, .cacheBytes = 52100, .memory = 97, .prefetch = 1190,
    .fragmentWait = 171, .gatherWait = 18.8, .barrier = 34.2,
    .singleBarrier = 154, .sharedRows = 406, .writeWait = 1.43,
    .writeShadow = 0.0467, .fragmentQueue = 0.023, .loadWait = 0.097,
    .launch = 1420, .inWave = 2.45, .inChain = 2.17, .inEnds = 1.06,
    .perWave = 0.295, .amongGroups = 2.63, .hiding = 3.08, .lastEnds = 1.11,
    .earlierEnds = 0.386, .imbalance = 0.0717, .arrival = 5880, .turn = 37.3,
    .stackWait = 752, .mergeByte = 0.0229, .stateStore = 1.16,
    .stepWait = 84.6, .handOver = 1.1, .kernel = 1040, .fetch = 2.02,
    .prefill = 3270, .matrixEnergy = 0.0796, .wideEnergy = 0.128,
    .vectorEnergy = 0.0751, .ldsEnergy = 0.0505, .byteEnergy = 0.0156,
    .memoryByte = 0.105, .amongLimits = 1.55, .workspaceByte = 3.2,
    .phases = 60, .perPingPong = 2, .multiplyAdd = 0.6, .threadRead = 1,
    .sliceMerge = 1, .copyWait = 300};
static constexpr CycleCosts kRdna = {
    .trip = 1.48, .secondBuffer = 14.8, .load = 0.492, .gather = 1.08,
    .gatherSingly = 1.63, .division = 3.52, .shuffle = 1.31,
    .fragmentCopy = 1.16, .fused = 0.24, .epilogue = 0.656, .score = 3.51,
    .scoreOperation = 0.411, .row = 49, .copy = 0.814, .start = 220,
    .startLoad = 1.93, .startGather = 5.58, .vectorIssue = 0.331,
    .ldsIssue = 6.58, .loadIssue = 3.88, .matrixGap = 0.112,
    .exposedIssue = 0.0171, .lds = 0.703, .conflict = 0.381, .request = 1.01,
    .fragmentRequest = 0.365, .interleaving = 0.34, .miss = 0.809,
    .store = 5.81, .wideStore = 1.5, .partialStore = 0.251, .wideConflict = 1,
    .cacheBytes = 8830, .memory = 590, .prefetch = 793, .fragmentWait = 37.8,
    .gatherWait = 33.6, .barrier = 79.2, .singleBarrier = 48.4,
    .sharedRows = 473, .writeWait = 1.43, .writeShadow = 0.446,
    .fragmentQueue = 0.131, .loadWait = 1.79, .launch = 612, .inWave = 1.65,
    .inChain = 1.21, .inEnds = 0.577, .perWave = 0.0202, .amongGroups = 3.18,
    .hiding = 1.77, .lastEnds = 1.08, .earlierEnds = 0.135,
    .imbalance = 0.0774, .arrival = 2140, .turn = 44.6, .stackWait = 1100,
    .mergeByte = 0.0219, .stateStore = 0.946, .stepWait = 63.5,
    .handOver = 0.976, .kernel = 1020, .fetch = 4.16, .prefill = 3400,
    .matrixEnergy = 0.0197, .wideEnergy = 0.1, .vectorEnergy = 0.0347,
    .ldsEnergy = 0.0324, .byteEnergy = 0.00208, .memoryByte = 0.119,
    .amongLimits = 2.85, .workspaceByte = 2.17,
    .phases = 60, .perPingPong = 1, .multiplyAdd = 0.7, .threadRead = 1,
    .sliceMerge = 1, .copyWait = 300};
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
    .stateStore = 1, .stepWait = 50, .handOver = 1, .threadRead = 0.25};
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
