// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From the text of a module to what Launch.h loads, in one call and with none
// of MLIR's API. Threads may compile at once.
//
// A function that returns an int gives 0, -EINVAL for a wrong module or
// argument, -ENOTSUP for a valid one that Pumice cannot compile, or -ENOSYS if
// memory is short. `pumiceLaunchGetError` then has the diagnostics.

#ifndef PUMICE_C_COMPILE_H
#define PUMICE_C_COMPILE_H

#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Each field but the first may be empty.
typedef struct PumiceSource {
  /// The contents of a file with one `migraphx` function.
  MlirStringRef module;
  /// What diagnostics call that file.
  MlirStringRef name;
  /// These override the module's `rock.arch` and `rock.perf_config`.
  MlirStringRef arch, config;
} PumiceSource;

typedef struct PumiceCompiled PumiceCompiled;

/// Sets `*compiled` to null if it fails.
MLIR_CAPI_EXPORTED int pumiceCompile(const PumiceSource *source,
                                     PumiceCompiled **compiled);
/// Takes null too.
MLIR_CAPI_EXPORTED void pumiceCompiledDestroy(PumiceCompiled *compiled);

/// These last as long as `compiled`, and a zero byte follows each. The code is
/// a code object, or PTX. The remarks are the diagnostics of the compile.
MLIR_CAPI_EXPORTED MlirStringRef
pumiceCompiledGetCode(const PumiceCompiled *compiled);
MLIR_CAPI_EXPORTED MlirStringRef
pumiceCompiledGetLaunchFile(const PumiceCompiled *compiled);
MLIR_CAPI_EXPORTED MlirStringRef
pumiceCompiledGetRemarks(const PumiceCompiled *compiled);

/// Compiles, and calls `print` once with what `pumice explain` writes.
MLIR_CAPI_EXPORTED int pumiceExplain(const PumiceSource *source, bool asHtml,
                                     MlirStringCallback print, void *userData);

#ifdef __cplusplus
}
#endif

#endif // PUMICE_C_COMPILE_H
