// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_DIALECT_TILE_TRANSFORMS_LAYOUTPOLICY_H
#define PUMICE_DIALECT_TILE_TRANSFORMS_LAYOUTPOLICY_H

#include "llvm/Support/CommandLine.h"

namespace pumice::tile {

/// How `tile-remove-layout-conversions` settles a conflict between layouts.
enum class LayoutPolicy : uint8_t { First, Negligible, Cost };

inline llvm::cl::ValuesClass getLayoutPolicyValues() {
  return llvm::cl::values(
      clEnumValN(LayoutPolicy::First, "first",
                 "by kind, then the first to arrive"),
      clEnumValN(LayoutPolicy::Negligible, "negligible",
                 "as first, but an anchor with negligible traffic loses"),
      clEnumValN(LayoutPolicy::Cost, "cost",
                 "the lowest cost over the whole kernel"));
}

} // namespace pumice::tile

#endif // PUMICE_DIALECT_TILE_TRANSFORMS_LAYOUTPOLICY_H
