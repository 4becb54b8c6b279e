// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A kernel's workspace is global memory that its code object owns, in which
// workgroups merge their partial results. The loader makes and clears it.
//
// Two launches of one loaded code object that has a workspace must not overlap,
// and after a launch that did not finish it must be loaded again.
//
// A function with `rock.kernel = "mixr"` may get one, unless it has
// `rock.allow_workspace = false`; any other only with `true`. None does while
// the environment has PUMICE_NO_WORKSPACE=1.

#ifndef PUMICE_C_WORKSPACE_H
#define PUMICE_C_WORKSPACE_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// 0 if the compiled kernel has no workspace, and before the back-end pipeline.
MLIR_CAPI_EXPORTED size_t pumiceModuleGetWorkspaceBytes(MlirModule module);

#ifdef __cplusplus
}
#endif

#endif // PUMICE_C_WORKSPACE_H
