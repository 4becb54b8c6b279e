// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The card that a chip is modelled as: what its data sheet says.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_PRODUCT_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_PRODUCT_H

#include "Chip.h"

namespace pumice::sim {

struct Product {
  /// The names of the chips that it stands for.
  llvm::StringRef chips;
  llvm::StringRef name;
  unsigned computeUnits;
  /// Each has an L2, and takes its turn of the workgroups.
  unsigned chiplets;
  double peakGigahertz;
  double memoryBytesPerNs;
  /// Of one L2, and of the cache that all share.
  double l2Mib, lastLevelMib;
  double watts;

  unsigned getL2Channels() const { return static_cast<unsigned>(l2Mib * 4); }

  /// The chip's product with `computeUnits` CUs, or its usual one for 0. For an
  /// unknown number that is the usual one, with as many chiplets as they need.
  static Product get(const Chip &chip, unsigned computeUnits = 0);
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_PRODUCT_H
