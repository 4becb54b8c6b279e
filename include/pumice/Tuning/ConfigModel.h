// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ranks configs without compiling them. The model knows the matrix unit, LDS
// and memory bandwidth, registers, and how many rounds the grid takes on the
// card.

#ifndef PUMICE_TUNING_CONFIGMODEL_H
#define PUMICE_TUNING_CONFIGMODEL_H

#include "pumice/Tiling/TilingPlan.h"
#include "pumice/Tuning/CycleCosts.h"

namespace pumice {

struct ConfigEstimate {
  /// Vector registers of a thread, and bytes of a workgroup.
  int64_t registers = 0, ldsBytes = 0;
  /// Of the whole launch; infinite unless the registers and LDS should fit.
  double cycles = 0;
  /// Whether the registers should suffice without spills.
  bool fitsRegisters = false;
  /// Whether some operand should reach LDS by direct copies.
  bool copies = false;
};

ConfigEstimate estimateConfig(const TilingPlan &plan, const Machine &machine,
                              const CycleCosts &costs);

inline ConfigEstimate estimateConfig(const TilingPlan &plan,
                                     const Machine &machine) {
  return estimateConfig(plan, machine, CycleCosts::get(machine.target->family));
}

/// Configs that tile `problem` differently and should fit, the best first.
SmallVector<PerfConfig> rankConfigs(const Problem &problem,
                                    const Machine &machine);

/// A config that needs less than `config`; none if it is the smallest.
std::optional<PerfConfig> shrinkConfig(const TilingPlan &plan,
                                       bool lacksRegisters);

} // namespace pumice

#endif // PUMICE_TUNING_CONFIGMODEL_H
