// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Tells "unsupported" from "invalid" in MLIR diagnostics. The mark is part of
// the text, so that it survives any handler and the C API.

#ifndef PUMICE_SUPPORT_DIAGNOSTICS_H
#define PUMICE_SUPPORT_DIAGNOSTICS_H

#include "mlir/IR/Diagnostics.h"
#include "pumice/Support/Error.h"

namespace pumice {

inline constexpr llvm::StringLiteral kUnsupportedMark = "unsupported: ";

/// Reports valid input that cannot be compiled. Any other error diagnostic
/// means that the input is invalid.
inline mlir::InFlightDiagnostic emitUnsupported(mlir::Location loc) {
  return mlir::emitError(loc) << kUnsupportedMark;
}

inline FailureKind getFailureKind(const mlir::Diagnostic &diagnostic) {
  return llvm::StringRef(diagnostic.str()).starts_with(kUnsupportedMark)
             ? FailureKind::Unsupported
             : FailureKind::Invalid;
}

/// Reports `error` at `loc`, keeping its kind.
inline mlir::InFlightDiagnostic emitFailure(mlir::Location loc,
                                            llvm::Error error) {
  FailureInfo info = takeFailure(std::move(error));
  if (info.kind == FailureKind::Invalid)
    return mlir::emitError(loc) << info.text;
  return emitUnsupported(loc) << info.text;
}

} // namespace pumice

#endif // PUMICE_SUPPORT_DIAGNOSTICS_H
