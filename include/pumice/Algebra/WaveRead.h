// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LDS reads that trade elements between lanes.
//
// Such a read is a plain one in another layout, the *fetch layout*, followed by
// a fixed exchange of register and lane bits. So swizzles, vector widths and
// addresses are all worked out for the fetch layout, as for any other read.

#ifndef PUMICE_ALGEBRA_WAVEREAD_H
#define PUMICE_ALGEBRA_WAVEREAD_H

#include "pumice/Algebra/LinearLayout.h"
#include "pumice/Target/Target.h"

namespace pumice {

struct Fetch {
  const WaveRead *read;
  /// Its registers have the numbers of those that receive them.
  LinearLayout layout;

  /// The position bits that must lie side by side in LDS.
  llvm::ArrayRef<Bits> getVector() const {
    return llvm::ArrayRef(layout.registers).take_front(read->getVectorBits());
  }
  bool suits(llvm::ArrayRef<Bits> written) const {
    return written.take_front(read->getVectorBits()) == getVector();
  }
};

/// All ways in which the target's wave reads can give `result`.
llvm::SmallVector<Fetch, 2> getFetches(const LinearLayout &result,
                                       unsigned elementBits,
                                       const Target &target);

/// The one that suits a buffer written in vectors along the bits `written`.
/// Failing that a straight one, which asks no more than a plain read would.
std::optional<Fetch> chooseFetch(llvm::ArrayRef<Bits> written,
                                 const LinearLayout &result,
                                 unsigned elementBits, const Target &target);

} // namespace pumice

#endif // PUMICE_ALGEBRA_WAVEREAD_H
