// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The part of HIP's C interface that a launch needs. It is declared here so
// that Pumice builds without ROCm, and found at run time so that it starts
// without. A test holds each declaration against HIP's own header.

#ifndef PUMICE_LIB_RUNTIME_DEVICE_HIPLIBRARY_H
#define PUMICE_LIB_RUNTIME_DEVICE_HIPLIBRARY_H

#include "llvm/Support/Error.h"

#include <cstddef>

/// Each is X(name, parameters...), and returns a status. Handles are `void *`
/// and enums are `int`.
#define PUMICE_HIP_FUNCTIONS(X)                                                \
  X(hipGetDeviceCount, int *)                                                  \
  X(hipGetDevice, int *)                                                       \
  X(hipSetDevice, int)                                                         \
  X(hipDeviceGetAttribute, int *, int, int)                                    \
  X(hipGetDeviceProperties, void *, int)                                       \
  X(hipModuleLoadData, void **, const void *)                                  \
  X(hipModuleUnload, void *)                                                   \
  X(hipModuleGetFunction, void **, void *, const char *)                       \
  X(hipModuleLaunchKernel, void *, unsigned, unsigned, unsigned, unsigned,     \
    unsigned, unsigned, unsigned, void *, void **, void **)                    \
  X(hipStreamGetCaptureInfo, void *, int *, unsigned long long *)              \
  X(hipThreadExchangeStreamCaptureMode, int *)                                 \
  X(hipMalloc, void **, size_t)                                                \
  X(hipFree, void *)                                                           \
  X(hipMemcpy, void *, const void *, size_t, int)                              \
  X(hipMemsetAsync, void *, int, size_t, void *)                               \
  X(hipEventCreate, void **)                                                   \
  X(hipEventDestroy, void *)                                                   \
  X(hipEventRecord, void *, void *)                                            \
  X(hipEventSynchronize, void *)                                               \
  X(hipEventElapsedTime, float *, void *, void *)

namespace pumice::hiplib {

inline constexpr int kSuccess = 0, kOutOfMemory = 2, kNotInitialized = 3,
                     kDeinitialized = 4, kInsufficientDriver = 35,
                     kNoDevice = 100, kNoBinaryForGpu = 209,
                     kLaunchOutOfResources = 701;
inline constexpr int kMultiprocessorCount = 63, kWarpSize = 87;
inline constexpr int kHostToDevice = 1, kDeviceToHost = 2;
/// The keys of a launch's `extra` list.
inline constexpr uintptr_t kBufferPointer = 1, kBufferSize = 2, kEnd = 3;
/// A device's properties start with its name. The rest moves between releases,
/// so it gets room to spare.
inline constexpr size_t kNameBytes = 256, kPropertiesBytes = 8192;

struct Library {
#define PUMICE_DECLARE(name, ...) int (*name)(__VA_ARGS__);
  PUMICE_HIP_FUNCTIONS(PUMICE_DECLARE)
#undef PUMICE_DECLARE

  /// The library stays loaded. The only error is "unavailable".
  static llvm::Expected<const Library &> get();
};

} // namespace pumice::hiplib

#endif // PUMICE_LIB_RUNTIME_DEVICE_HIPLIBRARY_H
