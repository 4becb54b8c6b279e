// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `bench/fit_costs.py` rewrites the first two tables.

#include "pumice/Schedule/CycleCosts.h"

using namespace pumice;

// clang-format off
static constexpr CycleCosts kCdna = {
    .trip = 6.95, .secondBuffer = 17.2, .load = 0.311, .gather = 0.996,
    .gatherSingly = 2.9, .division = 1.6, .shuffle = 1.86,
    .fragmentCopy = 0.161, .fused = 0.487, .epilogue = 0.711, .score = 8.73,
    .scoreOperation = 1.44, .row = 16.1, .copy = 1, .start = 53.9,
    .startLoad = 1.09, .startGather = 1.25, .vectorIssue = 0.565,
    .ldsIssue = 3.85, .loadIssue = 1.26, .matrixGap = 1.1,
    .exposedIssue = 0.0377, .lds = 1.11, .conflict = 1.16, .request = 1.52,
    .fragmentRequest = 0.575, .interleaving = 0.153, .miss = 1.82,
    .store = 2.38, .wideStore = 3.31, .partialStore = 0.174,
    .wideConflict = 1.67, .cacheBytes = 29300, .memory = 418,
    .prefetch = 1050, .fragmentWait = 44.1, .gatherWait = 17.9,
    .barrier = 59.6, .singleBarrier = 42.9, .sharedRows = 639,
    .writeWait = 2.46, .writeShadow = 0.0206, .fragmentQueue = 0.0209,
    .loadWait = 0.0747, .launch = 1300, .inWave = 2.87, .inChain = 2.27,
    .inEnds = 0.811, .perWave = 0.0985, .amongGroups = 2.19, .hiding = 3.46,
    .lastEnds = 1.15, .earlierEnds = 0.57, .imbalance = 0.0948,
    .arrival = 6310, .turn = 47.4, .stackWait = 517, .mergeByte = 0.0261,
    .stateStore = 0.838, .stepWait = 110, .handOver = 1.08, .kernel = 2470,
    .fetch = 1.37, .prefill = 12900, .matrixEnergy = 0.0585,
    .wideEnergy = 0.146, .vectorEnergy = 0.0799, .ldsEnergy = 0.0544,
    .byteEnergy = 0.0114, .memoryByte = 0.0815, .amongLimits = 1.64,
    .workspaceByte = 4.74, .phases = 63.2, .perPingPong = 4.56,
    .multiplyAdd = 3.36, .threadRead = 1.05, .sliceMerge = 2.74,
    .copyWait = 755};
static constexpr CycleCosts kRdna = {
    .trip = 1.25, .secondBuffer = 17.1, .load = 0.529, .gather = 0.635,
    .gatherSingly = 8.97, .division = 0.287, .shuffle = 1.6,
    .fragmentCopy = 1.38, .fused = 0.327, .epilogue = 1.01, .score = 3.63,
    .scoreOperation = 0.37, .row = 39.9, .copy = 0.747, .start = 113,
    .startLoad = 0.87, .startGather = 4.54, .vectorIssue = 1.06,
    .ldsIssue = 2.42, .loadIssue = 6.04, .matrixGap = 0.0879,
    .exposedIssue = 0.0129, .lds = 0.566, .conflict = 0.372, .request = 0.617,
    .fragmentRequest = 0.326, .interleaving = 0.248, .miss = 0.8,
    .store = 3.16, .wideStore = 1.5, .partialStore = 0.213, .wideConflict = 1,
    .cacheBytes = 4850, .memory = 593, .prefetch = 736, .fragmentWait = 37.6,
    .gatherWait = 39.7, .barrier = 47.8, .singleBarrier = 26.9,
    .sharedRows = 449, .writeWait = 1.55, .writeShadow = 0.75,
    .fragmentQueue = 0.128, .loadWait = 0.936, .launch = 657, .inWave = 1.35,
    .inChain = 1.22, .inEnds = 0.613, .perWave = 0.014, .amongGroups = 3.09,
    .hiding = 1.7, .lastEnds = 0.994, .earlierEnds = 0.16,
    .imbalance = 0.0747, .arrival = 2060, .turn = 64.5, .stackWait = 2440,
    .mergeByte = 0.0199, .stateStore = 0.888, .stepWait = 59.9,
    .handOver = 0.99, .kernel = 2510, .fetch = 3.91, .prefill = 3430,
    .matrixEnergy = 0.0157, .wideEnergy = 0.1, .vectorEnergy = 0.0288,
    .ldsEnergy = 0.0278, .byteEnergy = 0.0014, .memoryByte = 0.128,
    .amongLimits = 2.73, .workspaceByte = 1.8, .phases = 60, .perPingPong = 1,
    .multiplyAdd = 0.61, .threadRead = 1.75, .sliceMerge = 0.91,
    .copyWait = 300};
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
static constexpr CycleCosts kAsyncHopper = {
    .trip = 3.72, .secondBuffer = 48.9, .load = 0.271, .gather = 2.05,
    .gatherSingly = 0.847, .division = 0.358, .shuffle = 2.3,
    .fragmentCopy = 0.174, .fused = 0.619, .epilogue = 0.367, .score = 6.89,
    .scoreOperation = 1.32, .row = 42.1, .copy = 1, .start = 14.6,
    .startLoad = 0.551, .startGather = 2.7, .vectorIssue = 0.999,
    .ldsIssue = 2.59, .loadIssue = 2.26, .matrixGap = 0.101,
    .exposedIssue = 0.057, .lds = 0.871, .conflict = 0.981, .request = 0.534,
    .fragmentRequest = 0.67, .interleaving = 0.253, .miss = 1.16,
    .store = 1.54, .wideStore = 2.78, .partialStore = 2.37,
    .wideConflict = 0.849, .cacheBytes = 39400, .memory = 187,
    .prefetch = 893, .fragmentWait = 75.8, .gatherWait = 33.8, .barrier = 180,
    .singleBarrier = 27.1, .sharedRows = 349, .writeWait = 1.09,
    .writeShadow = 0.11, .fragmentQueue = 0.0215, .loadWait = 2.78,
    .launch = 103, .inWave = 1.84, .inChain = 0.949, .inEnds = 0.774,
    .perWave = 0.0367, .amongGroups = 1.52, .hiding = 2.39, .lastEnds = 0.824,
    .earlierEnds = 0.629, .imbalance = 0.0642, .arrival = 2470, .turn = 9.93,
    .stackWait = 812, .mergeByte = 0.0195, .stateStore = 0.733,
    .stepWait = 56.2, .handOver = 1.05, .kernel = 9650, .fetch = 1.69,
    .prefill = 3950, .matrixEnergy = 0.0993, .wideEnergy = 0.0644,
    .vectorEnergy = 0.0233, .ldsEnergy = 0.0265, .byteEnergy = 0.00143,
    .memoryByte = 0.0455, .amongLimits = 1.1, .workspaceByte = 2.63,
    .phases = 60, .perPingPong = 1, .multiplyAdd = 0.304, .threadRead = 0.724,
    .sliceMerge = 0.989, .copyWait = 148, .asyncMatrix = 0.315,
    .asyncRead = 1.31, .asyncWait = 199, .roles = 1060, .channel = 64.3,
    .boxRequest = 1.65, .persistentEnds = 0.864, .perAsync = 0.168,
    .perRoles = 1.33, .perRolesInChain = 0.155, .producedByte = 0.308,
    .producedVector = 0.402, .asyncBarrier = 411};
// clang-format on

const CycleCosts &CycleCosts::get(const Family &family) {
  switch (family.simd.kind) {
  case Simd::Kind::Cdna:
    return kCdna;
  case Simd::Kind::Rdna:
    return kRdna;
  case Simd::Kind::Hopper:
    return kHopper;
  case Simd::Kind::AsyncHopper:
    return kAsyncHopper;
  }
  llvm_unreachable("every kind of SIMD has its costs");
}
