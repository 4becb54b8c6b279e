// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the wave-size gate needs to know about a compiled module.

#ifndef PUMICE_C_WAVESIZE_H
#define PUMICE_C_WAVESIZE_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The wave size that the kernel was built for; 0 before the back-end pipeline.
MLIR_CAPI_EXPORTED uint32_t pumiceModuleGetWaveSize(MlirModule module);

/// Whether the compiled kernel is known to have no lane-level operation.
MLIR_CAPI_EXPORTED bool pumiceModuleAllowsAnyWaveSize(MlirModule module);

#ifdef __cplusplus
}
#endif

#endif // PUMICE_C_WAVESIZE_H
