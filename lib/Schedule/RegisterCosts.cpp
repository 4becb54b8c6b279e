// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `bench/fit_registers.py` rewrites these tables.

#include "pumice/Schedule/RegisterCosts.h"

#include "pumice/Schedule/Schedule.h"

using namespace pumice;

// For CDNA, for RDNA, and for its fragments that are copied across lanes.
// clang-format off
static constexpr RegisterCosts kCdna = {
    .loop = 18.1, .straight = 11.4, .chain = 3.66, .prefetched = 1.47,
    .loaded = 1.04, .fragments = 0.68, .gathered = 5.4, .gatheredSingly = 0.98,
    .patch = 1.19, .staying = 0.38, .streaming = 0.95, .read = 1.82,
    .drained = 0.49, .widened = 0.27, .scores = 1.32, .resident = 0.85,
    .row = 3.3, .bias = 1.1, .sharedRows = 14.4, .masked = 7.22,
    .overlap = 0.31, .end = 5.41, .endArithmetic = 0.08};
static constexpr RegisterCosts kRdna = {
    .loop = 37.9, .straight = 51.9, .chain = 10.2, .prefetched = 1.36,
    .loaded = 1.16, .fragments = 0.13, .gathered = 5.71, .gatheredSingly = 0.85,
    .patch = 0.31, .staying = 0.12, .streaming = 0.21, .read = 0.7,
    .drained = 0.61, .widened = 0.08, .scores = 1.44, .resident = 1.38,
    .row = 0.65, .bias = 0.64, .sharedRows = 9.67, .masked = 16.8,
    .overlap = 0.6, .end = 2.71, .endArithmetic = 0.13};
static constexpr RegisterCosts kRdnaWithCopies = {
    .loop = 43.5, .straight = 25.3, .chain = 29.6, .prefetched = 1.52,
    .loaded = 1.63, .fragments = 1, .gathered = 4.92, .gatheredSingly = 0.8,
    .patch = 1.13, .staying = 0.05, .streaming = 0.03, .read = 0.27,
    .drained = 0.26, .widened = 1.07, .scores = 1.03, .resident = 1.34,
    .row = 0.5, .bias = 0.7, .sharedRows = 15.8, .masked = 10.6,
    .overlap = 0.55, .end = 14.3, .endArithmetic = 0.04};
// clang-format on

const RegisterCosts &RegisterCosts::get(const Schedule &schedule) {
  if (schedule.getFamily().simd.kind != Simd::Kind::Rdna)
    return kCdna;
  bool hasCopies = any_of(schedule.waveTiles,
                          [](const WaveTile &dot) { return dot.copies > 1; });
  return hasCopies ? kRdnaWithCopies : kRdna;
}
