// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A libcuda that runs nothing, and prints what it is asked to launch.
//
//   STANDIN_WAVE_SIZE  the wave size to report
//   STANDIN_FAULT      "gone": there is no GPU

#include "CudaLibrary.h"

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <string_view>

using namespace pumice::cudalib;

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
#define PUMICE_DECLARE(name, ...)                                              \
  extern "C" [[gnu::visibility("default")]] int name(__VA_ARGS__);
PUMICE_CUDA_FUNCTIONS(PUMICE_DECLARE)

static std::string_view getSetting(const char *name) {
  const char *value = getenv(name);
  return value ? value : "";
}

template <typename T>
static int give(T *place, T value) {
  *place = value;
  return kSuccess;
}

template <typename T>
static void printList(const char *name, const T *numbers, uint32_t count) {
  printf(", %s", name);
  for (uint32_t index = 0; index < count; ++index)
    printf(" %" PRIu64, uint64_t(numbers[index]));
}

static uintptr_t toNumber(void *address) {
  return reinterpret_cast<uintptr_t>(address);
}

/// A handle that is not null, and the contexts that have been pushed.
static int thing, depth;

int cuInit(unsigned) {
  return getSetting("STANDIN_FAULT") == "gone" ? kNoDevice : kSuccess;
}
int cuGetErrorName(int, const char **name) { return give(name, "an error"); }
int cuDeviceGetCount(int *count) { return give(count, 1); }
int cuDeviceGet(int *device, int) { return give(device, 0); }
int cuDeviceGetName(char *name, int size, int) {
  return snprintf(name, size, "the stand-in GPU") < 0;
}
int cuDeviceGetAttribute(int *value, int attribute, int) {
  if (attribute == kWarpSize)
    return give(value, getSetting("STANDIN_WAVE_SIZE") == "64" ? 64 : 32);
  return give(value, attribute == kMajorVersion ? 9 : 0);
}
int cuDevicePrimaryCtxRetain(void **context, int) {
  return give<void *>(context, &thing);
}
int cuCtxPushCurrent_v2(void *) { return give(&depth, depth + 1); }
int cuCtxPopCurrent_v2(void **) { return give(&depth, depth - 1); }
int cuModuleLoadDataEx(void **module, const void *, unsigned, int *, void **) {
  return give<void *>(module, &thing);
}
int cuModuleUnload(void *) { return kSuccess; }
int cuModuleGetFunction(void **function, void *, const char *) {
  return give<void *>(function, &thing);
}
int cuFuncSetAttribute(void *, int, int) { return kSuccess; }

int cuTensorMapEncodeTiled(void *, int type, uint32_t rank, void *start,
                           const uint64_t *extents, const uint64_t *strides,
                           const uint32_t *box, const uint32_t *, int,
                           int swizzle, int, int) {
  printf("map of %#" PRIxPTR ", type %d, swizzle %d", toNumber(start), type,
         swizzle);
  printList("extents", extents, rank);
  printList("strides", strides, rank - 1);
  printList("box", box, rank);
  printf("\n");
  return kSuccess;
}
int cuLaunchKernel(void *, unsigned grid, unsigned, unsigned, unsigned block,
                   unsigned, unsigned, unsigned ldsBytes, void *stream,
                   void **parameters, void **) {
  printf("launch of %u x %u with %u bytes on stream %" PRIuPTR
         " in %d context, first %#" PRIxPTR "\n",
         grid, block, ldsBytes, toNumber(stream), depth,
         toNumber(*static_cast<void **>(parameters[0])));
  return kSuccess;
}
int cuStreamGetCaptureInfo_v2(void *, int *status, uint64_t *, void **,
                              const void **, size_t *) {
  return give(status, 0);
}
int cuThreadExchangeStreamCaptureMode(int *) { return kSuccess; }

// Queuing a kernel must need none of the rest.
int cuMemAlloc_v2(void **, size_t) { abort(); }
int cuMemFree_v2(void *) { abort(); }
int cuMemcpyHtoD_v2(void *, const void *, size_t) { abort(); }
int cuMemcpyDtoH_v2(void *, void *, size_t) { abort(); }
int cuMemsetD8Async(void *, unsigned char, size_t, void *) { abort(); }
int cuEventCreate(void **, unsigned) { abort(); }
int cuEventDestroy_v2(void *) { abort(); }
int cuEventRecord(void *, void *) { abort(); }
int cuEventSynchronize(void *) { abort(); }
int cuEventElapsedTime(float *, void *, void *) { abort(); }
// NOLINTEND(readability-identifier-naming)
