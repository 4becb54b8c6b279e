// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The `migraphx` dialect's type, the pipelines, and the compiled kernel.
//
// One library serves API versions 4 to 7. The CMake package defines the version
// macro from rocMLIR_API_VERSION, and this header follows it.

#ifndef MLIR_C_DIALECT_MIGRAPHX_H
#define MLIR_C_DIALECT_MIGRAPHX_H

#include "mlir-c/IR.h"
#include "mlir-c/Pass.h"

#ifndef MLIR_MIGRAPHX_DIALECT_API_VERSION
#define MLIR_MIGRAPHX_DIALECT_API_VERSION 6
#endif
#if MLIR_MIGRAPHX_DIALECT_API_VERSION < 4 ||                                   \
    MLIR_MIGRAPHX_DIALECT_API_VERSION > 7
#error "MLIR_MIGRAPHX_DIALECT_API_VERSION must be 4, 5, 6 or 7"
#endif

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(MIGraphX, migraphx);

MLIR_CAPI_EXPORTED MlirTypeID rocmlirMIXRShapedTypeGetTypeId(void);
MLIR_CAPI_EXPORTED bool rocmlirIsAMIXRShapedType(MlirType type);

/// Copies the `rank` lengths and strides. Wrong ones are reported when the
/// module is verified; a null type or array gives a null type.
MLIR_CAPI_EXPORTED MlirType rocmlirMIXRShapedTypeGet(intptr_t rank,
                                                     const int64_t *shape,
                                                     const int64_t *strides,
                                                     MlirType elementType);

/// The tensor of the same lengths and element type; null for any other type.
MLIR_CAPI_EXPORTED MlirType rocmlirMIXRShapedTypeAsTensor(MlirType type);

/// Verifies a `migraphx` module and lowers it to the form that tuning and the
/// back end take.
MLIR_CAPI_EXPORTED void mlirMIGraphXAddHighLevelPipeline(MlirPassManager pm);

/// The back end of API 4. It uses the config that was set on the module, or
/// else picks one.
MLIR_CAPI_EXPORTED bool mlirMIGraphXAddBackendPipelineV4(MlirPassManager pm,
                                                         const char *arch);

/// Writes two words: the threads of a workgroup, and the workgroups.
MLIR_CAPI_EXPORTED void mlirGetKernelAttrsV4(MlirModule module,
                                             uint32_t *attrs);

#if MLIR_MIGRAPHX_DIALECT_API_VERSION == 4
#define mlirMIGraphXAddBackendPipeline mlirMIGraphXAddBackendPipelineV4
#define mlirGetKernelAttrs mlirGetKernelAttrsV4
#else
typedef struct MlirMIGraphXBackendOptions {
  const char *arch;
  const char *perfConfig;
  /// From 0 to 3. All give the same code.
  int optLevel;
#if MLIR_MIGRAPHX_DIALECT_API_VERSION >= 7
  /// Never read: a config with too many live values is shrunk instead.
  unsigned maxLiveValuesPerBlock;
#endif
} MlirMIGraphXBackendOptions;

/// Adds the passes from the high-level pipeline's result to a code object, and
/// turns off `pm`'s verification between passes. False if the options are
/// missing or malformed; running `pm` then fails with a diagnostic that says
/// why.
MLIR_CAPI_EXPORTED bool
mlirMIGraphXAddBackendPipeline(MlirPassManager pm,
                               const MlirMIGraphXBackendOptions *options);

/// Writes three words: the threads of a workgroup, the workgroups, and a
/// cluster size of 1. All are 0 if the module has not been compiled.
MLIR_CAPI_EXPORTED void mlirGetKernelAttrs(MlirModule module, uint32_t *attrs);
#endif

/// With a null `bin`, stores the code object's length in `*size`; otherwise
/// copies all of it. False if both are null, or the module is not compiled.
MLIR_CAPI_EXPORTED bool mlirGetBinary(MlirModule module, size_t *size,
                                      char *bin);

/// Whether a kernel fits the target's LDS: `module`, or if that is null, a
/// gemm+gemm or attention whose result has `gemmO` columns. pumice-c/Lds.h has
/// the details, and gives the figures and the reason too.
MLIR_CAPI_EXPORTED bool mlirMIGraphXLDSUsageFitsArch(int64_t gemmO,
                                                     const char *arch,
                                                     MlirType elementType,
                                                     MlirModule module);

// Clients of API 4 may also call these two.

/// Adds passes that fail unless the kernel can be tiled and fits its target.
MLIR_CAPI_EXPORTED void
mlirMIGraphXAddApplicabilityPipeline(MlirPassManager pm);

/// Describes the module's function: as ints, the number of its arguments and
/// each one's rank and lengths; then its name, unterminated. With a null
/// `data`, stores the bytes that this takes in `*size`.
MLIR_CAPI_EXPORTED void mlirGetKernelInfo(MlirModule module, int *size,
                                          void *data);

#ifdef __cplusplus
}
#endif

#endif // MLIR_C_DIALECT_MIGRAPHX_H
