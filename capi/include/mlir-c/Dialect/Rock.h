// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Tuning, and what a launch must prepare. The tuning calls take a module that
// the high-level pipeline has lowered. The caller destroys what it creates.

#ifndef MLIR_C_DIALECT_ROCK_H
#define MLIR_C_DIALECT_ROCK_H

#include "mlir-c/Dialect/RockEnums.h"
#include "mlir-c/IR.h"

#define MLIR_ROCK_C_API_VERSION 2
#define ROCMLIR_TUNING_KEY_BUFSZ 2048
#define ROCMLIR_TUNING_PARAM_STRING_BUFSZ 1024

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Rock, rock);

typedef struct MlirRockTuningSpace {
  void *ptr;
} MlirRockTuningSpace;
typedef struct MlirRockTuningParam {
  void *ptr;
} MlirRockTuningParam;
typedef struct MlirRockTuningTable {
  void *ptr;
} MlirRockTuningTable;
typedef struct MlirRockTuningKey {
  const void *ptr;
} MlirRockTuningKey;

/// The configs to try, the best by Pumice's model first. All of them compile.
/// The space is empty if the module has no contraction, or is reported as
/// wrong.
MLIR_CAPI_EXPORTED MlirRockTuningSpace
mlirRockTuningSpaceCreate(MlirModule module, RocmlirTuningParamSetKind kind);
MLIR_CAPI_EXPORTED void mlirRockTuningSpaceDestroy(MlirRockTuningSpace space);
MLIR_CAPI_EXPORTED unsigned
mlirRockTuningGetNumParams(MlirRockTuningSpace space);

MLIR_CAPI_EXPORTED MlirRockTuningParam mlirRockTuningParamCreate(void);
MLIR_CAPI_EXPORTED void mlirRockTuningParamDestroy(MlirRockTuningParam param);

/// Copies entry `pos` into `param`; false if there is none.
MLIR_CAPI_EXPORTED bool mlirRockTuningParamGet(MlirRockTuningSpace space,
                                               unsigned pos,
                                               MlirRockTuningParam param);

/// Copies like strncpy, and returns the whole length without its NUL.
MLIR_CAPI_EXPORTED size_t mlirRockTuningParamToString(MlirRockTuningParam param,
                                                      char *buf, size_t bufLen);

/// Likewise; (size_t)-1 if the module has no key. Any config that was stored
/// under a key compiles for every module with that key.
MLIR_CAPI_EXPORTED size_t mlirRockTuningGetKey(MlirModule module, char *buf,
                                               size_t bufLen);

/// Sets the module's config, unchecked. False if it has no contraction.
MLIR_CAPI_EXPORTED bool mlirRockTuningSetFromStr(MlirModule module,
                                                 MlirStringRef perfConfig);
MLIR_CAPI_EXPORTED bool mlirRockTuningSetParam(MlirModule module,
                                               MlirRockTuningParam param);

/// A table holds the fastest config for each key. Threads may share one.
MLIR_CAPI_EXPORTED MlirRockTuningTable mlirRockTuningTableCreate(void);
MLIR_CAPI_EXPORTED void mlirRockTuningTableDestroy(MlirRockTuningTable table);

/// Copies both strings, less any space, line end or byte order mark around
/// them. False if either is then empty, or `time` is no improvement.
MLIR_CAPI_EXPORTED bool mlirRockTuningUpdateTable(MlirRockTuningTable table,
                                                  MlirStringRef key,
                                                  MlirStringRef perfConfig,
                                                  float time);

/// Sets the config that is stored under the module's key, or else under that
/// key without its third field, the chiplets. After a miss, and only while
/// `MIGRAPHX_MLIR_TUNING_CFG` is set, this thread's next `mlirRockTuningGetKey`
/// gives the shorter key, since MIGraphX logs its third field as the problem.
MLIR_CAPI_EXPORTED bool mlirRockTuningSetFromTable(MlirRockTuningTable table,
                                                   MlirModule module);

/// Whether the module compiles as one kernel when given `perfConfig`. It
/// reports nothing and changes nothing.
MLIR_CAPI_EXPORTED bool mlirIsModuleFusible(MlirModule module,
                                            MlirStringRef perfConfig);

/// The arguments of a compiled kernel to clear before each launch. Indices
/// count inputs too, and each value is a float attribute of 0, whatever the
/// type.
MLIR_CAPI_EXPORTED size_t mlirGetNumPrefillArgs(MlirModule module);
MLIR_CAPI_EXPORTED void mlirGetPrefillArgsInfo(MlirModule module,
                                               size_t *indices,
                                               MlirAttribute *values,
                                               size_t length);

/// Always `never`: where split-K is allowed, the tuning space weighs it.
MLIR_CAPI_EXPORTED RocmlirSplitKSelectionLikelihood
mlirIsSplitKFaster(int64_t g, int64_t m, int64_t n, int64_t k, int64_t numCUs,
                   RocmlirTuningParamSetKind kind);

/// No kernel needs a buffer from its caller, so there are none.
MLIR_CAPI_EXPORTED size_t mlirGetNumAuxBuffers(MlirModule module);
MLIR_CAPI_EXPORTED void mlirGetAuxBuffersInfo(MlirModule module, size_t *sizes,
                                              MlirAttribute *values,
                                              size_t length);

#ifdef __cplusplus
}
#endif

#endif // MLIR_C_DIALECT_ROCK_H
