// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Support/MemoryBudget.h"

#include "pumice/Support/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace pumice;

Error MemoryBudget::addArray(DataType type, ArrayRef<int64_t> shape) {
  uint64_t bytes = getByteSize(type);
  for (int64_t extent : shape)
    bytes = SaturatingMultiply<uint64_t>(bytes, extent);
  arrayBytes = SaturatingAdd(arrayBytes, bytes);
  if (arrayBytes <= kMaxArrayMiB << 20)
    return Error::success();
  return unsupported("a run holds at most " + Twine(kMaxArrayMiB) +
                     " MiB of arrays");
}

Error MemoryBudget::addBuffer(uint64_t bytes) {
  touchedBytes = SaturatingAdd(touchedBytes, bytes);
  if (touchedBytes <= kMaxTouchedGiB << 30)
    return Error::success();
  return unsupported("a run touches at most " + Twine(kMaxTouchedGiB) +
                     " GiB of pages");
}

Error MemoryBudget::addBuffer(uint64_t bytes, unsigned elementBits,
                              ArrayRef<int64_t> shape,
                              ArrayRef<int64_t> strides) {
  if (bytes > kMaxSpanGiB << 30)
    return unsupported("a run's buffers span at most " + Twine(kMaxSpanGiB) +
                       " GiB each");
  if (is_contained(shape, 0))
    return Error::success();
  // From the narrowest stride outwards, an axis repeats the pages of those
  // within it, but cannot touch more than it spans.
  constexpr uint64_t kPageBytes = 4096;
  SmallVector<std::pair<uint64_t, uint64_t>> axes;
  for (auto [stride, extent] : zip(strides, shape))
    axes.emplace_back(stride, extent);
  sort(axes);
  uint64_t span = 0, touched = kPageBytes;
  for (auto [stride, extent] : axes) {
    span += (extent - 1) * stride;
    touched = std::min(SaturatingMultiply(touched, extent),
                       span * elementBits / 8 + kPageBytes);
  }
  return addBuffer(touched);
}
