// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Measures how long each workgroup of a grid is, at a small part of the cost of
// running it.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_WORKPROBE_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_WORKPROBE_H

#include "Dispatch.h"

namespace pumice::sim {

/// The issue time of the first wave of each workgroup, in the grid's order. If
/// the grid is too big for that, it is cut into equal stretches, and one
/// workgroup stands for each.
std::vector<uint64_t> probeLengths(const Dispatch &dispatch,
                                   const Options &options);

/// A number that is spread evenly, and follows no period that a grid has.
inline uint64_t scatter(uint64_t index) {
  return (index + 1) * 0x9e3779b97f4a7c15;
}

/// The workgroup that stands for stretch `index` of `count`.
inline uint64_t getProbedWorkgroup(uint64_t index, uint64_t count,
                                   uint64_t workgroups) {
  uint64_t size = workgroups / count;
  return index * size + index * (workgroups % count) / count +
         (scatter(index) >> 32) % size;
}

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_WORKPROBE_H
