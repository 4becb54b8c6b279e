// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `bench/fit_costs.py` rewrites the first two tables.

#include "pumice/Tuning/CycleCosts.h"

using namespace pumice;

// For CDNA, and for RDNA.
// clang-format off
static constexpr CycleCosts kBesideMatrixUnit = {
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
    .imbalance = 0.0749, .kernel = 3000, .fetch = 4, .prefill = 3000,
    .matrixEnergy = 0.3, .wideEnergy = 0.35, .vectorEnergy = 0.15,
    .ldsEnergy = 0.1, .byteEnergy = 0.015, .memoryByte = 0.14,
    .amongLimits = 3};
static constexpr CycleCosts kInVectorUnit = {
    .trip = 2.39, .secondBuffer = 10.6, .load = 0.315, .gather = 1.23,
    .gatherSingly = 0.54, .division = 2.48, .shuffle = 0.756,
    .directCopy = 2.16, .fused = 0.537, .epilogue = 0.567, .score = 3.76,
    .scoreOperation = 0.441, .row = 41.3, .copy = 1.1, .start = 135,
    .startLoad = 4.09, .startGather = 5.99, .vectorIssue = 0.362,
    .ldsIssue = 3.65, .loadIssue = 1.42, .matrixGap = 0.209,
    .exposedIssue = 0.0281, .lds = 0.516, .conflict = 0.388, .request = 0.771,
    .direct = 0.423, .interleaving = 0.618, .miss = 0.869, .store = 0.571,
    .wideStore = 1.5, .partialStore = 0.251, .wideConflict = 1,
    .cacheBytes = 22200, .memory = 390, .prefetch = 366, .directWait = 38.7,
    .gatherWait = 32.6, .barrier = 114, .singleBarrier = 62.5,
    .sharedRows = 470, .writeWait = 1.87, .writeShadow = 0.273,
    .directQueue = 0.16, .loadWait = 2.36, .launch = 1130, .inWave = 1.46,
    .inChain = 1.13, .inEnds = 0.922, .perWave = 0.0564, .amongGroups = 3.06,
    .hiding = 1.48, .lastEnds = 1.17, .earlierEnds = 0.081, .imbalance = 0.075,
    .kernel = 3400, .fetch = 3, .prefill = 3400, .matrixEnergy = 0.1,
    .wideEnergy = 0.1, .vectorEnergy = 0.05, .ldsEnergy = 0.05,
    .byteEnergy = 0.01, .memoryByte = 0.13, .amongLimits = 4};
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
