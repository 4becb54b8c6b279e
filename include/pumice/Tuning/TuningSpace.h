// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a tuner asks about a kernel: the configs to try, and the key to file the
// winner under.

#ifndef PUMICE_TUNING_TUNINGSPACE_H
#define PUMICE_TUNING_TUNINGSPACE_H

#include "pumice/Tuning/Kernel.h"

namespace pumice {

/// Each space starts with the one before it.
enum class SpaceKind : uint8_t { Quick, Full, Exhaustive };

/// Configs that give different kernels, the best by the model first. The first
/// is the one that the compiler picks when it is given none.
SmallVector<PerfConfig> getTuningSpace(const TunableKernel &kernel,
                                       SpaceKind kind);

/// The arch, the CUs, the chiplets and the problem, separated by tabs. A kernel
/// without a contraction has none.
std::optional<std::string> getTuningKey(const TunableKernel &kernel);

} // namespace pumice

#endif // PUMICE_TUNING_TUNINGSPACE_H
