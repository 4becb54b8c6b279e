// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The card that a kernel is for, as its attributes describe it.

#ifndef PUMICE_SCHEDULE_MACHINE_H
#define PUMICE_SCHEDULE_MACHINE_H

#include "pumice/Dialect/Rock/IR/Rock.h"

namespace pumice {

struct Machine {
  const Target *target;
  /// As the module gives them, which is how a tuning key repeats them; or else
  /// those of a typical card.
  int64_t numCUs, numChiplets;
  /// Whether `numCUs` comes from the module.
  bool statesCUs;

  static FailureOr<Machine> get(func::FuncOp kernel);

  /// How many groups of four SIMDs the card has: CUs on gfx9, and workgroup
  /// processors on RDNA.
  int64_t getNumUnits() const;

  /// The card's CUs as its data sheet counts them; 0 if the module doesn't say.
  int64_t getStatedCUs() const {
    return statesCUs ? getNumUnits() * target->family.cusPerUnit : 0;
  }
};

/// Makes `kernel` one for `arch`, which may name a product. A product sets the
/// counts of CUs and chiplets, and another chip than before drops them.
void retarget(func::FuncOp kernel, StringRef arch);

} // namespace pumice

#endif // PUMICE_SCHEDULE_MACHINE_H
