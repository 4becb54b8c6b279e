// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The one arrangement of LDS that copy engines can write and asynchronous
// matrix instructions can read.
//
// A *panel* is rows of 16 to 128 bytes, one after the other. A matrix with
// longer rows is cut into several panels. To spare the banks, the number of
// each vector of 16 bytes is XORed with that of the 128 bytes that it lies in,
// as far as a row has vectors:
//
//     bytes    0 ... 127          128 ... 255
//     vectors  0 1 2 3 4 5 6 7    1 0 3 2 5 4 7 6      rows of 128 bytes
//              0 1 2 3 0 1 2 3    1 0 3 2 1 0 3 2      rows of 64
//
// That is linear, so a buffer's swizzle can say it. The hardware applies the
// XOR itself, and is told offsets as they are without it.

#ifndef PUMICE_ALGEBRA_PANELS_H
#define PUMICE_ALGEBRA_PANELS_H

#include "pumice/Algebra/LinearLayout.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace pumice {

struct Panels {
  static constexpr int64_t kVectorBytes = 16, kMostRowBytes = 128;
  /// The rows after which the XOR repeats. Buffers are aligned to them.
  static constexpr int64_t kGroupRows = 8;

  int64_t rowBytes, elementBytes;
  /// What each bit of an element's index adds to its place, without the XOR.
  Bases places;

  /// The swizzle that lays out the bits of an index in `order`, of which the
  /// first make a row.
  static Bases getSwizzle(llvm::ArrayRef<Bits> order, int64_t rowBytes,
                          unsigned elementBits);
  static std::optional<Panels> match(llvm::ArrayRef<Bits> swizzle,
                                     unsigned elementBits);

  /// In bytes, without the XOR.
  int64_t getOffset(int64_t index) const;
};

/// Where one operand of one instruction lies, in bytes.
struct PanelMatrix {
  int64_t rowBytes, start;
  /// From one group of rows to the next, and from one panel to the next.
  int64_t groupStride, panelStride;
  /// Whether a panel's rows run across K.
  bool isTransposed;

  /// `getOffset` takes a row of the operand, and a position along its K.
  static std::optional<PanelMatrix>
  match(const Panels &panels, int64_t rows, int64_t k,
        llvm::function_ref<int64_t(int64_t, int64_t)> getOffset);

  bool operator==(const PanelMatrix &) const = default;
};

} // namespace pumice

#endif // PUMICE_ALGEBRA_PANELS_H
