// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `bench/fit_costs.py` rewrites the first two tables.

#include "pumice/Schedule/CycleCosts.h"

using namespace pumice;

// clang-format off
static constexpr CycleCosts kCdna = {
    .trip = 5.94, .secondBuffer = 16.4, .load = 0.318, .gather = 0.974,
    .gatherSingly = 2.53, .division = 1.68, .shuffle = 1.72,
    .fragmentCopy = 0.165, .fused = 0.38, .epilogue = 0.697, .score = 8.48,
    .scoreOperation = 1.49, .row = 18, .copy = 1, .start = 56.9,
    .startLoad = 1.07, .startGather = 1.22, .vectorIssue = 0.672,
    .ldsIssue = 5.3, .loadIssue = 1.02, .matrixGap = 1.07,
    .exposedIssue = 0.0378, .lds = 1.18, .conflict = 1.16, .request = 1.53,
    .fragmentRequest = 0.587, .interleaving = 0.159, .miss = 1.83,
    .store = 2.95, .wideStore = 3.89, .partialStore = 0.179,
    .wideConflict = 1.68, .cacheBytes = 26200, .memory = 349,
    .prefetch = 1140, .fragmentWait = 49.2, .gatherWait = 17.4,
    .barrier = 56.5, .singleBarrier = 50.1, .sharedRows = 644,
    .writeWait = 2.37, .writeShadow = 0.0229, .fragmentQueue = 0.0213,
    .loadWait = 0.0753, .launch = 1340, .inWave = 3.65, .inChain = 2.35,
    .inEnds = 0.838, .perWave = 0.106, .amongGroups = 2.55, .hiding = 3.15,
    .lastEnds = 1.13, .earlierEnds = 0.681, .imbalance = 0.0923,
    .arrival = 6240, .turn = 47.6, .stackWait = 522, .mergeByte = 0.0289,
    .stateStore = 0.868, .stepWait = 105, .handOver = 1.08, .kernel = 2290,
    .fetch = 1.2, .prefill = 10400, .matrixEnergy = 0.0671,
    .wideEnergy = 0.156, .vectorEnergy = 0.0778, .ldsEnergy = 0.0547,
    .byteEnergy = 0.0112, .memoryByte = 0.0852, .amongLimits = 1.77,
    .workspaceByte = 4.54, .phases = 61.8, .perPingPong = 4.49,
    .multiplyAdd = 3.3, .threadRead = 1.04, .sliceMerge = 2.88,
    .copyWait = 775};
static constexpr CycleCosts kRdna = {
    .trip = 1.22, .secondBuffer = 17.1, .load = 0.463, .gather = 0.67,
    .gatherSingly = 9.25, .division = 0.368, .shuffle = 1.32,
    .fragmentCopy = 1.39, .fused = 0.279, .epilogue = 1.07, .score = 3.59,
    .scoreOperation = 0.371, .row = 43, .copy = 0.784, .start = 140,
    .startLoad = 0.908, .startGather = 5.46, .vectorIssue = 0.796,
    .ldsIssue = 3.1, .loadIssue = 5.63, .matrixGap = 0.0902,
    .exposedIssue = 0.0133, .lds = 0.672, .conflict = 0.374, .request = 0.675,
    .fragmentRequest = 0.329, .interleaving = 0.265, .miss = 0.818,
    .store = 3.39, .wideStore = 1.5, .partialStore = 0.223, .wideConflict = 1,
    .cacheBytes = 4710, .memory = 708, .prefetch = 791, .fragmentWait = 37.9,
    .gatherWait = 39.6, .barrier = 54.1, .singleBarrier = 28.7,
    .sharedRows = 420, .writeWait = 1.45, .writeShadow = 0.687,
    .fragmentQueue = 0.126, .loadWait = 1.04, .launch = 617, .inWave = 1.42,
    .inChain = 1.19, .inEnds = 0.6, .perWave = 0.0148, .amongGroups = 3.32,
    .hiding = 1.69, .lastEnds = 1.02, .earlierEnds = 0.163,
    .imbalance = 0.075, .arrival = 2230, .turn = 61.1, .stackWait = 2190,
    .mergeByte = 0.0187, .stateStore = 0.907, .stepWait = 58.7,
    .handOver = 0.986, .kernel = 1930, .fetch = 4.36, .prefill = 3430,
    .matrixEnergy = 0.0161, .wideEnergy = 0.1, .vectorEnergy = 0.0297,
    .ldsEnergy = 0.0284, .byteEnergy = 0.00147, .memoryByte = 0.132,
    .amongLimits = 2.9, .workspaceByte = 1.82, .phases = 60, .perPingPong = 1,
    .multiplyAdd = 0.673, .threadRead = 1.49, .sliceMerge = 0.877,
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
    .trip = 3.6, .secondBuffer = 26.3, .load = 0.251, .gather = 1.96,
    .gatherSingly = 0.764, .division = 0.387, .shuffle = 2.38,
    .fragmentCopy = 0.173, .fused = 0.491, .epilogue = 0.358, .score = 7.17,
    .scoreOperation = 1.44, .row = 51.4, .copy = 1, .start = 18,
    .startLoad = 0.615, .startGather = 2.75, .vectorIssue = 1.16,
    .ldsIssue = 3.03, .loadIssue = 2.46, .matrixGap = 0.101,
    .exposedIssue = 0.0581, .lds = 0.805, .conflict = 1.03, .request = 0.542,
    .fragmentRequest = 0.61, .interleaving = 0.267, .miss = 1.15,
    .store = 1.57, .wideStore = 2.59, .partialStore = 2.3,
    .wideConflict = 0.849, .cacheBytes = 38400, .memory = 195,
    .prefetch = 909, .fragmentWait = 80.9, .gatherWait = 33.9, .barrier = 162,
    .singleBarrier = 33.1, .sharedRows = 535, .writeWait = 0.999,
    .writeShadow = 0.106, .fragmentQueue = 0.0216, .loadWait = 2.89,
    .launch = 145, .inWave = 1.82, .inChain = 0.987, .inEnds = 0.788,
    .perWave = 0.0485, .amongGroups = 1.53, .hiding = 2.21, .lastEnds = 0.84,
    .earlierEnds = 0.613, .imbalance = 0.0627, .arrival = 2390, .turn = 10,
    .stackWait = 857, .mergeByte = 0.0166, .stateStore = 0.786,
    .stepWait = 54.6, .handOver = 1.04, .kernel = 9620, .fetch = 1.2,
    .prefill = 3960, .matrixEnergy = 0.0979, .wideEnergy = 0.0676,
    .vectorEnergy = 0.0265, .ldsEnergy = 0.028, .byteEnergy = 0.00169,
    .memoryByte = 0.0428, .amongLimits = 1.04, .workspaceByte = 2.73,
    .phases = 60, .perPingPong = 1, .multiplyAdd = 0.365, .threadRead = 0.939,
    .sliceMerge = 0.899, .copyWait = 139, .asyncMatrix = 0.342,
    .asyncRead = 1.41, .asyncWait = 249, .roles = 1040, .channel = 81,
    .boxRequest = 1.79, .persistentEnds = 0.922, .perAsync = 0.248,
    .perRoles = 1.46, .perRolesInChain = 0.179, .producedByte = 0.301,
    .producedVector = 0.401, .asyncBarrier = 369};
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
