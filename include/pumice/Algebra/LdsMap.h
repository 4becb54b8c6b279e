// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A thread's accesses to a swizzled buffer.
//
// A swizzle S is linear over XOR, so S(base + c) is S(base) ^ S(c) whenever the
// addition cannot carry. The bits of S(c) that S(base) never has can then
// simply be added, as an immediate. Only the others cost an address register.

#ifndef PUMICE_ALGEBRA_LDSMAP_H
#define PUMICE_ALGEBRA_LDSMAP_H

#include "pumice/Algebra/ThreadMap.h"

namespace pumice {

struct LdsMap {
  /// The offset `S(index) ^ flipped`, in elements.
  struct Base {
    IndexExpr index;
    Bits flipped;
    /// The bits that `index` can have.
    Bits support;
    /// S(index) as a linear map of the thread number, if it is one.
    std::optional<Bases> threadBases;
  };

  LdsMap(const ThreadMap &map, Bases swizzle, unsigned maxVectorSize);

  bool isSwizzled() const { return !swizzle.empty(); }
  Bits apply(Bits index) const;
  /// What each bit of the base's index adds to its offset.
  Bases getBasesOf(const Base &base) const;

  Bases swizzle;
  llvm::SmallVector<Base> bases;
  /// Aligned to their size. Their `base` is an index into `bases`.
  std::vector<ThreadMap::Vector> vectors;
};

} // namespace pumice

#endif // PUMICE_ALGEBRA_LDSMAP_H
