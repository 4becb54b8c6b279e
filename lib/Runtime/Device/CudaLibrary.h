// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The part of CUDA's driver API that a launch needs. As with HIP, it is
// declared here and found at run time, so that Pumice builds and starts
// without.

#ifndef PUMICE_LIB_RUNTIME_DEVICE_CUDALIBRARY_H
#define PUMICE_LIB_RUNTIME_DEVICE_CUDALIBRARY_H

#include "llvm/Support/Error.h"

#include <cstddef>
#include <cstdint>

/// Each is X(name, parameters...), and returns a status. Handles and addresses
/// are `void *`, and enums and devices are `int`.
#define PUMICE_CUDA_FUNCTIONS(X)                                               \
  X(cuInit, unsigned)                                                          \
  X(cuGetErrorName, int, const char **)                                        \
  X(cuDeviceGetCount, int *)                                                   \
  X(cuDeviceGet, int *, int)                                                   \
  X(cuDeviceGetName, char *, int, int)                                         \
  X(cuDeviceGetAttribute, int *, int, int)                                     \
  X(cuDevicePrimaryCtxRetain, void **, int)                                    \
  X(cuCtxPushCurrent_v2, void *)                                               \
  X(cuCtxPopCurrent_v2, void **)                                               \
  X(cuModuleLoadDataEx, void **, const void *, unsigned, int *, void **)       \
  X(cuModuleUnload, void *)                                                    \
  X(cuModuleGetFunction, void **, void *, const char *)                        \
  X(cuFuncSetAttribute, void *, int, int)                                      \
  X(cuLaunchKernel, void *, unsigned, unsigned, unsigned, unsigned, unsigned,  \
    unsigned, unsigned, void *, void **, void **)                              \
  X(cuTensorMapEncodeTiled, void *, int, uint32_t, void *, const uint64_t *,   \
    const uint64_t *, const uint32_t *, const uint32_t *, int, int, int, int)  \
  X(cuStreamGetCaptureInfo_v2, void *, int *, uint64_t *, void **,             \
    const void **, size_t *)                                                   \
  X(cuThreadExchangeStreamCaptureMode, int *)                                  \
  X(cuMemAlloc_v2, void **, size_t)                                            \
  X(cuMemFree_v2, void *)                                                      \
  X(cuMemcpyHtoD_v2, void *, const void *, size_t)                             \
  X(cuMemcpyDtoH_v2, void *, void *, size_t)                                   \
  X(cuMemsetD8Async, void *, unsigned char, size_t, void *)                    \
  X(cuEventCreate, void **, unsigned)                                          \
  X(cuEventDestroy_v2, void *)                                                 \
  X(cuEventRecord, void *, void *)                                             \
  X(cuEventSynchronize, void *)                                                \
  X(cuEventElapsedTime, float *, void *, void *)

namespace pumice::cudalib {

inline constexpr int kSuccess = 0, kOutOfMemory = 2, kNotInitialized = 3,
                     kDeinitialized = 4, kDeviceUnavailable = 46,
                     kNoDevice = 100, kNoBinaryForGpu = 209, kNoCompiler = 221,
                     kUnsupportedPtxVersion = 222, kLaunchOutOfResources = 701;
/// Attributes of a device.
inline constexpr int kWarpSize = 10, kMultiprocessorCount = 16, kL2Bytes = 38,
                     kMajorVersion = 75, kMinorVersion = 76;
/// An attribute of a function, and options of the PTX compiler.
inline constexpr int kMaxDynamicSharedBytes = 8, kErrorLog = 5,
                     kErrorLogBytes = 6;
/// Of a tensor map: a miss in the L2 fetches 128 bytes.
inline constexpr int kPromoteTo128 = 2;

struct alignas(128) EncodedTensorMap {
  uint64_t opaque[16];
};

struct Library {
#define PUMICE_DECLARE(name, ...) int (*name)(__VA_ARGS__);
  // NOLINTNEXTLINE(readability-identifier-naming): the names are CUDA's.
  PUMICE_CUDA_FUNCTIONS(PUMICE_DECLARE)
#undef PUMICE_DECLARE

  /// The library stays loaded. The only error is "unavailable".
  static llvm::Expected<const Library &> get();
};

} // namespace pumice::cudalib

#endif // PUMICE_LIB_RUNTIME_DEVICE_CUDALIBRARY_H
