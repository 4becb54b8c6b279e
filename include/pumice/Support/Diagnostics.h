// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Tells "unsupported" from "invalid" in MLIR diagnostics. The kind travels as
// the diagnostic's metadata. The text starts with a mark, for its readers.

#ifndef PUMICE_SUPPORT_DIAGNOSTICS_H
#define PUMICE_SUPPORT_DIAGNOSTICS_H

#include "mlir/IR/Diagnostics.h"
#include "pumice/Support/Error.h"

namespace pumice {

/// Reports an error of `kind`. Any other error diagnostic means that the input
/// is invalid.
mlir::InFlightDiagnostic emitFailure(mlir::Location loc, FailureKind kind);

/// Reports `error` at `loc`, keeping its kind.
mlir::InFlightDiagnostic emitFailure(mlir::Location loc, llvm::Error error);

/// Reports valid input that cannot be compiled.
inline mlir::InFlightDiagnostic emitUnsupported(mlir::Location loc) {
  return emitFailure(loc, FailureKind::Unsupported);
}

FailureKind getFailureKind(mlir::Diagnostic &diagnostic);

/// The text of an error, without the mark of its kind.
FailureInfo getFailureInfo(mlir::Diagnostic &diagnostic);

/// While it lives, diagnostics from this thread reach no other handler.
class MutedDiagnostics {
public:
  explicit MutedDiagnostics(mlir::MLIRContext *context);

  /// The first error among them.
  FailureInfo getError();

  /// Ends the muting, and hands over what it has caught.
  std::vector<mlir::Diagnostic> take();

private:
  std::vector<mlir::Diagnostic> caught;
  bool isMuting = true;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace pumice

#endif // PUMICE_SUPPORT_DIAGNOSTICS_H
