// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The switch for users who cannot change the program that calls the C API.

#ifndef PUMICE_CAPI_ENVIRONMENT_H
#define PUMICE_CAPI_ENVIRONMENT_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace pumice {

/// Whether PUMICE_NO_WORKSPACE is set, and to something that does not say no.
bool isWorkspaceForbidden();

/// A copy of `module` as the pipelines would see it, for a query.
mlir::OwningOpRef<mlir::ModuleOp> copyForQuery(mlir::ModuleOp module);

} // namespace pumice

#endif // PUMICE_CAPI_ENVIRONMENT_H
