// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The sizes of a kernel with dynamic lengths or strides, and the launch that
// follows from them. Nothing here compiles, or needs a device.
//
// A kernel takes its sizes after its pointers, each as an int64_t. A function
// that returns an int gives 0, or -EINVAL for a wrong argument and for sizes
// that contradict each other or a hint, or -ENOTSUP for sizes past a limit.
// `pumiceLaunchGetError` then names them.

#ifndef PUMICE_C_SIZES_H
#define PUMICE_C_SIZES_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// In place of a size: for a stride, that of a packed tensor; for a length, the
/// typical one.
#define PUMICE_DEFAULT_SIZE (-1)
#define PUMICE_MAX_RANK 16

/// Threads may share one.
typedef struct PumiceSizes PumiceSizes;

/// The tensor behind one pointer, in elements.
typedef struct PumiceLayout {
  size_t rank;
  int64_t lengths[PUMICE_MAX_RANK], strides[PUMICE_MAX_RANK];
  /// From its first element to its last.
  uint64_t bytes;
} PumiceLayout;

/// Of a module that the back-end pipeline has compiled, or of the text of a
/// launch file. A static kernel has no sizes. Each sets `*sizes` to null if it
/// fails.
MLIR_CAPI_EXPORTED int pumiceSizesCreateFromModule(MlirModule module,
                                                   PumiceSizes **sizes);
MLIR_CAPI_EXPORTED int pumiceSizesCreateFromLaunchFile(const char *launchJson,
                                                       PumiceSizes **sizes);
/// Takes null too.
MLIR_CAPI_EXPORTED void pumiceSizesDestroy(PumiceSizes *sizes);

MLIR_CAPI_EXPORTED size_t pumiceSizesGetCount(const PumiceSizes *sizes);
/// Null past the last. The text lasts as long as `sizes`.
MLIR_CAPI_EXPORTED const char *pumiceSizesGetName(const PumiceSizes *sizes,
                                                  size_t index);

/// Checks `values`, one for each size, and replaces each PUMICE_DEFAULT_SIZE in
/// them. Gives the workgroups to launch, which may be 0.
MLIR_CAPI_EXPORTED int pumiceSizesGetGrid(const PumiceSizes *sizes,
                                          int64_t *values, size_t count,
                                          uint32_t *grid);

/// The layout of a dynamic kernel's pointer number `buffer` at these values, by
/// which a result can be allocated.
MLIR_CAPI_EXPORTED int pumiceSizesGetLayout(const PumiceSizes *sizes,
                                            const int64_t *values, size_t count,
                                            size_t buffer,
                                            PumiceLayout *layout);

#ifdef __cplusplus
}
#endif

#endif // PUMICE_C_SIZES_H
