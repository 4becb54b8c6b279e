// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// How many workgroups of a launch a chip holds at once.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_MODEL_OCCUPANCY_H
#define PUMICE_LIB_VERIFY_SIMULATOR_MODEL_OCCUPANCY_H

#include "Dispatch.h"
#include "Model/Product.h"

namespace pumice::sim {

/// A unit is what holds a workgroup: a CU, or on RDNA usually a pair of them.
struct Occupancy {
  Product product;
  unsigned units, cusPerUnit, simdsPerUnit;
  unsigned workgroupsPerUnit;
  llvm::StringRef limit;

  /// The workgroups that the whole chip holds.
  uint64_t getRound() const { return uint64_t(units) * workgroupsPerUnit; }
  unsigned getUnitsPerChiplet() const {
    return llvm::divideCeil(units, product.chiplets);
  }

  /// Fails if not even one workgroup fits.
  static llvm::Expected<Occupancy> get(const Dispatch &dispatch,
                                       unsigned computeUnits);
};

} // namespace pumice::sim

#endif // PUMICE_LIB_VERIFY_SIMULATOR_MODEL_OCCUPANCY_H
