// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The ways in which a call can fail. They are the exit statuses of `pumice`.

#ifndef PUMICE_C_STATUS_H
#define PUMICE_C_STATUS_H

#include "mlir-c/Diagnostics.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum PumiceStatus {
  PumiceStatusSuccess = 0,
  /// The input is wrong.
  PumiceStatusInvalid = 1,
  /// The input is right, but Pumice or the target cannot handle it.
  PumiceStatusUnsupported = 2,
  /// A device or tool that the request needs is missing.
  PumiceStatusUnavailable = 77
} PumiceStatus;

/// The failure that a diagnostic reports; success for all but errors.
MLIR_CAPI_EXPORTED PumiceStatus
pumiceDiagnosticGetStatus(MlirDiagnostic diagnostic);

#ifdef __cplusplus
}
#endif

#endif // PUMICE_C_STATUS_H
