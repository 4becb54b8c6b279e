// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Support/Diagnostics.h"

#include <thread>

using namespace mlir;
using namespace pumice;

static constexpr StringLiteral kUnsupportedMark = "unsupported: ";

InFlightDiagnostic pumice::emitFailure(Location loc, FailureKind kind) {
  InFlightDiagnostic diagnostic = emitError(loc);
  diagnostic.getUnderlyingDiagnostic()->getMetadata().emplace_back(
      static_cast<unsigned>(kind));
  if (kind == FailureKind::Unsupported)
    diagnostic << kUnsupportedMark;
  return diagnostic;
}

InFlightDiagnostic pumice::emitFailure(Location loc, llvm::Error error) {
  FailureInfo info = takeFailure(std::move(error));
  return emitFailure(loc, info.kind) << info.text;
}

FailureKind pumice::getFailureKind(Diagnostic &diagnostic) {
  for (const DiagnosticArgument &datum : diagnostic.getMetadata())
    if (datum.getKind() == DiagnosticArgument::DiagnosticArgumentKind::Unsigned)
      return static_cast<FailureKind>(datum.getAsUnsigned());
  return FailureKind::Invalid;
}

MutedDiagnostics::MutedDiagnostics(MLIRContext *context)
    : handler(context, [this, thread = std::this_thread::get_id()](
                           Diagnostic &diagnostic) {
        if (std::this_thread::get_id() != thread)
          return failure();
        if (diagnostic.getSeverity() == DiagnosticSeverity::Error && !error) {
          std::string text = diagnostic.str();
          StringRef rest = text;
          rest.consume_front(kUnsupportedMark);
          error = {getFailureKind(diagnostic), rest.str()};
        }
        return success();
      }) {}

FailureInfo MutedDiagnostics::getError() const {
  return error.value_or(FailureInfo{FailureKind::Invalid, "a pass failed"});
}
