// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A product with its constants, at one frequency of the shader clock. The
// fabric and main memory have clocks of their own, so the lower that one is,
// the fewer of its cycles they take.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_MACHINE_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_MACHINE_H

#include "Model/Constants.h"
#include "Model/Product.h"

namespace pumice::sim {

struct Machine {
  const Constants &constants;
  const Product &product;
  double gigahertz;

  // Bytes in a cycle, for one chiplet.
  double getL2Rate() const {
    return constants.l2BytesPerCycle * product.getL2Channels();
  }
  double getFabricRate() const {
    return constants.fabricBytesPerNs * product.getL2Channels() / gigahertz;
  }
  double getAtomicRate() const {
    return constants.atomicBytesPerNs * product.getL2Channels() / gigahertz;
  }
  /// And for the whole chip.
  double getMemoryRate() const {
    return constants.memoryEfficiency * product.memoryBytesPerNs / gigahertz;
  }

  /// From an L2 to the level that all chiplets share, and back.
  double getWriteThroughCycles() const {
    return product.chiplets > 1 ? constants.lastLevelLatency * gigahertz : 0;
  }
  /// The cycles for which these fences keep others from an L2.
  double getFenceCycles(double writeBacks, double invalidations) const {
    return gigahertz * (constants.writeBackTurn * writeBacks +
                        constants.invalidateTurn * invalidations);
  }
};

/// The workgroups that run at once, and so share a unit and the bandwidths.
struct Crowd {
  uint64_t onUnit, onChiplet, onChip;

  auto operator<=>(const Crowd &) const = default;
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_MACHINE_H
