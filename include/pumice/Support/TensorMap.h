// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_SUPPORT_TENSORMAP_H
#define PUMICE_SUPPORT_TENSORMAP_H

#include <cstdint>
#include <vector>

namespace pumice {

/// A strided array within one of a kernel's buffers, and the box that a bulk
/// copy takes from it. The launch encodes each, and passes it after the
/// pointers.
struct TensorMap {
  /// The number of the kernel's argument.
  uint32_t argument = 0;
  /// In bytes from its pointer. Edges can put it before the buffer.
  int64_t base = 0;
  uint32_t elementBytes = 0;
  /// In elements, the innermost first.
  std::vector<int64_t> extents, strides, box;
};

} // namespace pumice

#endif // PUMICE_SUPPORT_TENSORMAP_H
