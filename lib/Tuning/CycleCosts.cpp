// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `bench/fit_costs.py` rewrites the first two tables.

#include "pumice/Tuning/CycleCosts.h"

using namespace pumice;

// For CDNA, and for RDNA.
// clang-format off
static constexpr CycleCosts kBesideMatrixUnit = {
    .trip = 3.63, .secondBuffer = 4.28, .load = 0.254, .gather = 0.876,
    .gatherSingly = 3.24, .division = 2.51, .shuffle = 2.59,
    .directCopy = 0.187, .fused = 0.473, .epilogue = 0.433, .score = 7.49,
    .scoreOperation = 1.15, .row = 35.2, .copy = 1, .start = 151,
    .startLoad = 0.961, .startGather = 3.33, .vectorIssue = 0.68,
    .ldsIssue = 6.8, .loadIssue = 2.83, .matrixGap = 1.05,
    .exposedIssue = 0.0571, .lds = 0.942, .conflict = 1.2, .request = 0.661,
    .direct = 1.67, .interleaving = 0.414, .miss = 2.01, .store = 2.16,
    .wideStore = 3.02, .partialStore = 0.419, .wideConflict = 1.05,
    .cacheBytes = 47600, .memory = 101, .prefetch = 1110, .directWait = 188,
    .gatherWait = 28.6, .barrier = 74.5, .singleBarrier = 147,
    .sharedRows = 566, .writeWait = 1.97, .writeShadow = 0.0706,
    .directQueue = 0.0227, .loadWait = 0.703, .launch = 538, .inWave = 2.45,
    .inChain = 1.62, .inEnds = 1.27, .perWave = 0.442, .amongGroups = 2.62,
    .hiding = 3.49, .lastEnds = 0.858, .earlierEnds = 0.4,
    .imbalance = 0.0734, .kernel = 2530, .fetch = 4.12, .prefill = 3000,
    .matrixEnergy = 0.18, .wideEnergy = 0.222, .vectorEnergy = 0.133,
    .ldsEnergy = 0.0798, .byteEnergy = 0.0176, .memoryByte = 0.0807,
    .amongLimits = 2.24};
static constexpr CycleCosts kInVectorUnit = {
    .trip = 2.12, .secondBuffer = 12.3, .load = 0.344, .gather = 1.21,
    .gatherSingly = 0.691, .division = 3.56, .shuffle = 0.795,
    .directCopy = 1.81, .fused = 0.364, .epilogue = 0.713, .score = 3.88,
    .scoreOperation = 0.439, .row = 70.1, .copy = 1.06, .start = 125,
    .startLoad = 3.26, .startGather = 6.15, .vectorIssue = 0.403,
    .ldsIssue = 2.68, .loadIssue = 1.72, .matrixGap = 0.179,
    .exposedIssue = 0.0255, .lds = 0.476, .conflict = 0.386, .request = 0.745,
    .direct = 0.419, .interleaving = 0.563, .miss = 0.835, .store = 2.12,
    .wideStore = 1.5, .partialStore = 0.253, .wideConflict = 1,
    .cacheBytes = 17600, .memory = 922, .prefetch = 691, .directWait = 38.1,
    .gatherWait = 35.5, .barrier = 138, .singleBarrier = 67.3,
    .sharedRows = 471, .writeWait = 2.16, .writeShadow = 0.312,
    .directQueue = 0.157, .loadWait = 3.35, .launch = 979, .inWave = 1.39,
    .inChain = 0.919, .inEnds = 0.494, .perWave = 0.0265, .amongGroups = 2.94,
    .hiding = 1.71, .lastEnds = 1.08, .earlierEnds = 0.0728,
    .imbalance = 0.0772, .kernel = 2140, .fetch = 2.84, .prefill = 3400,
    .matrixEnergy = 0.053, .wideEnergy = 0.1, .vectorEnergy = 0.0437,
    .ldsEnergy = 0.044, .byteEnergy = 0.00588, .memoryByte = 0.107,
    .amongLimits = 4.18};
// The simulator says nothing about Hopper. These rank its configs well enough on
// a real one, and no script rewrites them.
static constexpr CycleCosts kHopper = {
    .trip = 3.5, .secondBuffer = 5.33, .load = 0.234, .gather = 0.942,
    .gatherSingly = 2.43, .division = 2.56, .shuffle = 1.68,
    .directCopy = 0.177, .fused = 0.354, .epilogue = 0.418, .score = 8.25,
    .scoreOperation = 0.946, .row = 27.8, .copy = 1, .start = 155,
    .startLoad = 0.858, .startGather = 3.7, .vectorIssue = 0.596,
    .ldsIssue = 7.78, .loadIssue = 2.81, .matrixGap = 1.22,
    .exposedIssue = 0.0623, .lds = 0.982, .conflict = 0.982, .request = 0.573,
    .direct = 0.938, .interleaving = 0.398, .miss = 1.01, .store = 2.07,
    .wideStore = 3.57, .partialStore = 0.557, .wideConflict = 0.849,
    .cacheBytes = 45300, .memory = 101, .prefetch = 581, .directWait = 107,
    .gatherWait = 34, .barrier = 97.9, .singleBarrier = 146,
    .sharedRows = 479, .writeWait = 1.4, .writeShadow = 0.0834,
    .directQueue = 0.0221, .loadWait = 1.28, .launch = 347, .inWave = 2.42,
    .inChain = 2.45, .inEnds = 1.33, .perWave = 0.44, .amongGroups = 2.98,
    .hiding = 2.04, .lastEnds = 0.963, .earlierEnds = 0.631,
    .imbalance = 0.0749};
// clang-format on

const CycleCosts &CycleCosts::get(const Family &family) {
  if (family.isa != Isa::Amdgcn)
    return kHopper;
  return family.cusPerUnit > 1 ? kInVectorUnit : kBesideMatrixUnit;
}
