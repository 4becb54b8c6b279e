// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Registration, under the names that clients of rocMLIR call.

#ifndef MLIR_C_REGISTERROCMLIR_H
#define MLIR_C_REGISTERROCMLIR_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Adds `migraphx`, `rock`, `func` and all that the pipelines use.
MLIR_CAPI_EXPORTED void
mlirRegisterRocMLIRDialects(MlirDialectRegistry registry);

/// Makes the passes known by name. Only pipelines given as text need it.
MLIR_CAPI_EXPORTED void mlirRegisterRocMLIRPasses(void);

/// Takes MLIR's `--mlir-*` debugging flags, such as
/// `--mlir-print-ir-after-all`, from the environment variable
/// ROCMLIR_DEBUG_FLAGS. Call it before any thread compiles.
MLIR_CAPI_EXPORTED void mlirRegisterRocMLIRLibCLOptions(void);

#ifdef __cplusplus
}
#endif

#endif // MLIR_C_REGISTERROCMLIR_H
