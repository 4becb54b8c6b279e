// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The constants of the time model for one chip. Constants.def has the values,
// units and sources.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_CONSTANTS_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_CONSTANTS_H

#include "Chip.h"

#include "llvm/Support/Error.h"

namespace pumice::sim {

struct Constants {
#define CONSTANT(name, ...) double name;
#include "Model/Constants.def"

  static Constants get(const Chip &chip);

  /// Whether some of the chip's constants were fitted to a real GPU.
  static bool areCalibrated(const Chip &chip);

  /// These constants with `changes`, such as "launch=3,memoryLatency=250".
  llvm::Expected<Constants> with(llvm::StringRef changes) const;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_CONSTANTS_H
