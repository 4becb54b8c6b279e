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

FailureInfo pumice::getFailureInfo(Diagnostic &diagnostic) {
  std::string text = diagnostic.str();
  StringRef rest = text;
  rest.consume_front(kUnsupportedMark);
  return {getFailureKind(diagnostic), rest.str()};
}

MutedDiagnostics::MutedDiagnostics(MLIRContext *context)
    : handler(context, [this, thread = std::this_thread::get_id()](
                           Diagnostic &diagnostic) {
        if (std::this_thread::get_id() != thread || !isMuting)
          return failure();
        caught.push_back(std::move(diagnostic));
        return success();
      }) {}

FailureInfo MutedDiagnostics::getError() {
  for (Diagnostic &diagnostic : caught)
    if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
      return getFailureInfo(diagnostic);
  return {FailureKind::Invalid, "a pass failed"};
}

std::vector<Diagnostic> MutedDiagnostics::take() {
  isMuting = false;
  return std::move(caught);
}
