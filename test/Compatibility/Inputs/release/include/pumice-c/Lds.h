// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Whether a kernel fits its target's LDS, with the figures and the reason.
// These calls run no LLVM, change no module and report no diagnostic.

#ifndef PUMICE_C_LDS_H
#define PUMICE_C_LDS_H

#include "mlir-c/IR.h"
#include "pumice-c/Status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct PumiceLdsUsage {
  /// Success if it fits; unsupported if it is too big or cannot be compiled.
  PumiceStatus status;
  /// Each is 0 where the question was too wrong to tell.
  int64_t bytesNeeded, bytesAvailable;
  /// Why it does not fit, or else empty. Always terminated.
  char reason[512];
} PumiceLdsUsage;

/// For a gemm+gemm or an attention whose result has `gemmO` columns, from sizes
/// alone: the peak over both gemms at the smallest config that holds the result
/// as one tile. If it fits, such a module compiles.
MLIR_CAPI_EXPORTED PumiceLdsUsage pumiceGetLdsUsage(int64_t gemmO,
                                                    const char *arch,
                                                    MlirType elementType);

/// For a module on its own target, before or after the high-level pipeline. If
/// it fits, `bytesNeeded` is the LDS size in its code object. A `perf_config`
/// is judged as written, though the compiler would shrink one that is too big.
MLIR_CAPI_EXPORTED PumiceLdsUsage pumiceGetModuleLdsUsage(MlirModule module);

#ifdef __cplusplus
}
#endif

#endif // PUMICE_C_LDS_H
