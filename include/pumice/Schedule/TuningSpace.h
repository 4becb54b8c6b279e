// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a tuner asks about a kernel: the configs to try, and the key to file the
// winner under.

#ifndef PUMICE_SCHEDULE_TUNINGSPACE_H
#define PUMICE_SCHEDULE_TUNINGSPACE_H

#include "pumice/Schedule/Kernel.h"

namespace pumice {

/// Each space starts with the one before it.
enum class SpaceKind : uint8_t { Quick, Full, Exhaustive };

/// Configs that give different kernels, the best by the model first. The first
/// is the one that the compiler picks when it is given none.
SmallVector<PerfConfig> getTuningSpace(const Kernel &kernel, SpaceKind kind);

/// The arch, the CUs, the chiplets and the problem, separated by tabs. A kernel
/// without a contraction has none.
std::optional<std::string> getTuningKey(const Kernel &kernel);

} // namespace pumice

#endif // PUMICE_SCHEDULE_TUNINGSPACE_H
