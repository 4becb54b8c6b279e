// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// How a chip's matrix and dot-product instructions depart from IEEE 754. This
// list is the reference's own, so that a mistake in the compiler's table of
// targets cannot excuse a wrong result.

#ifndef PUMICE_LIB_VERIFY_REFERENCE_CHIPS_H
#define PUMICE_LIB_VERIFY_REFERENCE_CHIPS_H

#include "llvm/ADT/StringRef.h"

namespace pumice::reference {

struct MatrixUnit {
  /// Denormal f16 factors count as zero.
  bool flushesHalves = false;
  /// Products of floats of 16 bits or fewer are added in pairs, and each pair
  /// and the sum so far are first truncated to a common grid.
  bool truncatesTerms = false;
  /// A product of two f32 is three products of their bf16 parts.
  bool splitsF32 = false;

  /// `arch` may have a triple before the chip, and features after it.
  static MatrixUnit get(llvm::StringRef arch, bool splitsF32) {
    llvm::StringRef chip = arch.substr(arch.find("gfx")).split(':').first;
    return {.flushesHalves = chip == "gfx90a",
            .truncatesTerms = chip.starts_with("gfx110") ||
                              chip.starts_with("gfx115") ||
                              chip == "gfx11-generic",
            .splitsF32 = splitsF32};
  }
};

} // namespace pumice::reference

#endif // PUMICE_LIB_VERIFY_REFERENCE_CHIPS_H
