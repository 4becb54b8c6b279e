// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Algebra/Panels.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace pumice;

/// Its own inverse.
static Bits applyXor(Bits place, int64_t rowBytes, int64_t elementBytes) {
  int64_t line = place * elementBytes / Panels::kMostRowBytes;
  return place ^ (line * Panels::kVectorBytes % rowBytes / elementBytes);
}

Bases Panels::getSwizzle(ArrayRef<Bits> order, int64_t rowBytes,
                         unsigned elementBits) {
  Bases swizzle(order.size());
  for (auto [place, bit] : enumerate(order))
    swizzle[countr_zero(bit)] =
        applyXor(1U << place, rowBytes, elementBits / 8);
  return swizzle;
}

std::optional<Panels> Panels::match(ArrayRef<Bits> swizzle,
                                    unsigned elementBits) {
  if (elementBits < 8)
    return std::nullopt;
  for (int64_t bytes = kVectorBytes; bytes <= kMostRowBytes; bytes *= 2) {
    Panels panels{bytes, elementBits / 8, {}};
    for (Bits basis : swizzle)
      panels.places.push_back(applyXor(basis, bytes, panels.elementBytes));
    if (all_of(panels.places, has_single_bit<Bits>) &&
        (bytes == kVectorBytes ||
         panels.elementBytes << swizzle.size() >= kGroupRows * bytes))
      return panels;
  }
  return std::nullopt;
}

int64_t Panels::getOffset(int64_t index) const {
  int64_t high = index >> places.size() << places.size();
  return (high | applyBases(places, index - high)) * elementBytes;
}

std::optional<PanelMatrix>
PanelMatrix::match(const Panels &panels, int64_t rows, int64_t k,
                   function_ref<int64_t(int64_t, int64_t)> getOffset) {
  int64_t rowBytes = panels.rowBytes, bytes = panels.elementBytes;
  PanelMatrix matrix{rowBytes, getOffset(0, 0), 0, 0, false};
  matrix.isTransposed = getOffset(0, 1) != matrix.start + bytes;
  auto get = [&](int64_t along, int64_t across) {
    return (matrix.isTransposed ? getOffset(along, across)
                                : getOffset(across, along)) -
           matrix.start;
  };
  auto [length, height] =
      matrix.isTransposed ? std::pair(rows, k) : std::pair(k, rows);
  if (height > Panels::kGroupRows)
    matrix.groupStride = get(0, Panels::kGroupRows);
  if (length * bytes > rowBytes)
    matrix.panelStride = get(rowBytes / bytes, 0);

  int64_t period = rowBytes == Panels::kVectorBytes
                       ? rowBytes
                       : rowBytes * Panels::kGroupRows;
  auto isStride = [&](int64_t step) { return step >= 0 && step % period == 0; };
  auto isRight = [&](int64_t along, int64_t across) {
    return get(along, across) ==
           along * bytes % rowBytes +
               along * bytes / rowBytes * matrix.panelStride +
               across % Panels::kGroupRows * rowBytes +
               across / Panels::kGroupRows * matrix.groupStride;
  };
  bool isRegular =
      (!matrix.isTransposed || bytes == 2) &&
      matrix.start % Panels::kVectorBytes == 0 &&
      matrix.start % period + std::min(length * bytes, rowBytes) <= rowBytes &&
      isStride(matrix.groupStride) && isStride(matrix.panelStride) &&
      all_of(seq(length),
             [&, height = height](int64_t along) {
               return isRight(along, 0) && isRight(along, height - 1);
             }) &&
      all_of(seq(height), [&, length = length](int64_t across) {
        return isRight(0, across) && isRight(length - 1, across);
      });
  return isRegular ? std::optional(matrix) : std::nullopt;
}
