// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `bench/fit_costs.py` rewrites the first two tables.

#include "pumice/Schedule/CycleCosts.h"

using namespace pumice;

// clang-format off
static constexpr CycleCosts kCdna = {
    .trip = 4.65, .secondBuffer = 10, .load = 0.349, .gather = 0.914,
    .gatherSingly = 2.66, .division = 2.03, .shuffle = 2.45,
    .fragmentCopy = 0.174, .fused = 0.475, .epilogue = 0.354, .score = 7.9,
    .scoreOperation = 1.66, .row = 22.6, .copy = 1, .start = 73.8,
    .startLoad = 0.968, .startGather = 1.26, .vectorIssue = 1.02,
    .ldsIssue = 9.57, .loadIssue = 0.851, .matrixGap = 1.01,
    .exposedIssue = 0.0374, .lds = 1.02, .conflict = 1.46, .request = 1.38,
    .fragmentRequest = 0.554, .interleaving = 0.254, .miss = 1.81,
    .store = 4.96, .wideStore = 5.59, .partialStore = 0.192,
    .wideConflict = 1.93, .cacheBytes = 26100, .memory = 88.6,
    .prefetch = 1290, .fragmentWait = 75.3, .gatherWait = 17.1,
    .barrier = 40.7, .singleBarrier = 96.2, .sharedRows = 435,
    .writeWait = 2.03, .writeShadow = 0.029, .fragmentQueue = 0.0231,
    .loadWait = 0.0656, .launch = 1020, .inWave = 4.72, .inChain = 2.74,
    .inEnds = 0.962, .perWave = 0.175, .amongGroups = 3.95, .hiding = 3.13,
    .lastEnds = 1.14, .earlierEnds = 1.04, .imbalance = 0.0847,
    .arrival = 6770, .turn = 45.8, .stackWait = 558, .mergeByte = 0.0284,
    .stateStore = 0.855, .stepWait = 95.9, .handOver = 1.08, .kernel = 1330,
    .fetch = 0.89, .prefill = 6650, .matrixEnergy = 0.0888,
    .wideEnergy = 0.174, .vectorEnergy = 0.0756, .ldsEnergy = 0.0542,
    .byteEnergy = 0.0178, .memoryByte = 0.103, .amongLimits = 1.86,
    .workspaceByte = 2.26, .phases = 59.1, .perPingPong = 3.81,
    .multiplyAdd = 1.9, .threadRead = 1.01, .sliceMerge = 2.72,
    .copyWait = 797};
static constexpr CycleCosts kRdna = {
    .trip = 1.2, .secondBuffer = 19.2, .load = 0.426, .gather = 0.794,
    .gatherSingly = 12.3, .division = 0.885, .shuffle = 1.06,
    .fragmentCopy = 1.58, .fused = 0.383, .epilogue = 0.701, .score = 3.63,
    .scoreOperation = 0.375, .row = 45.9, .copy = 0.817, .start = 153,
    .startLoad = 1.24, .startGather = 5.65, .vectorIssue = 0.348,
    .ldsIssue = 3.9, .loadIssue = 4.94, .matrixGap = 0.0967,
    .exposedIssue = 0.0143, .lds = 1, .conflict = 0.379, .request = 1.18,
    .fragmentRequest = 0.355, .interleaving = 0.31, .miss = 0.888,
    .store = 6.44, .wideStore = 1.5, .partialStore = 0.236, .wideConflict = 1,
    .cacheBytes = 6570, .memory = 806, .prefetch = 890, .fragmentWait = 36.2,
    .gatherWait = 36.4, .barrier = 95.8, .singleBarrier = 35.1,
    .sharedRows = 311, .writeWait = 1.24, .writeShadow = 0.559,
    .fragmentQueue = 0.128, .loadWait = 1.24, .launch = 417, .inWave = 1.76,
    .inChain = 1.32, .inEnds = 0.644, .perWave = 0.0173, .amongGroups = 5.59,
    .hiding = 1.81, .lastEnds = 1.06, .earlierEnds = 0.177,
    .imbalance = 0.0758, .arrival = 2780, .turn = 52.6, .stackWait = 1560,
    .mergeByte = 0.0198, .stateStore = 0.961, .stepWait = 58.9,
    .handOver = 0.98, .kernel = 664, .fetch = 7.71, .prefill = 3420,
    .matrixEnergy = 0.017, .wideEnergy = 0.1, .vectorEnergy = 0.0328,
    .ldsEnergy = 0.0298, .byteEnergy = 0.00166, .memoryByte = 0.116,
    .amongLimits = 2.78, .workspaceByte = 2.06, .phases = 60,
    .perPingPong = 1, .multiplyAdd = 0.981, .threadRead = 1.16,
    .sliceMerge = 0.888, .copyWait = 300};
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
