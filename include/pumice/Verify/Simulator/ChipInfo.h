// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a simulated chip would tell a program that asked its driver.

#ifndef PUMICE_VERIFY_SIMULATOR_CHIPINFO_H
#define PUMICE_VERIFY_SIMULATOR_CHIPINFO_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>

namespace pumice::sim {

struct ChipInfo {
  llvm::StringRef name;
  unsigned waveSize, computeUnits;
};

/// None if `arch` is not simulated. A triple before it and features after it,
/// as in "amdgcn-amd-amdhsa:gfx942:xnack-", are ignored.
std::optional<ChipInfo> getChipInfo(llvm::StringRef arch);

/// Why an arch is not simulated: unsupported, or invalid if it names no chip.
llvm::Error refuseArch(llvm::StringRef arch);

} // namespace pumice::sim

#endif // PUMICE_VERIFY_SIMULATOR_CHIPINFO_H
