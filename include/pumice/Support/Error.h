// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The three ways in which Pumice can fail, kept apart from the library up to
// the exit status.

#ifndef PUMICE_SUPPORT_ERROR_H
#define PUMICE_SUPPORT_ERROR_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

#include <string>

namespace pumice {

/// Each value is the exit status of a tool that fails this way.
enum class FailureKind {
  /// The input is wrong, or a result is.
  Invalid = 1,
  /// The input is right, but Pumice or the target cannot handle it.
  Unsupported = 2,
  /// A device or tool that the request needs is missing.
  Unavailable = 77,
};

/// An llvm::Error that knows its kind.
class Failure : public llvm::ErrorInfo<Failure> {
public:
  static char ID;

  Failure(FailureKind kind, const llvm::Twine &text)
      : kind(kind), text(text.str()) {}

  FailureKind getKind() const { return kind; }
  void log(llvm::raw_ostream &os) const override { os << text; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

private:
  FailureKind kind;
  std::string text;
};

llvm::Error invalid(const llvm::Twine &text);
llvm::Error unsupported(const llvm::Twine &text);
llvm::Error unavailable(const llvm::Twine &text);

struct FailureInfo {
  FailureKind kind;
  std::string text;
};

/// Consumes `error`. One that is not a Failure counts as invalid input.
FailureInfo takeFailure(llvm::Error error);

/// Puts "`place`: " before the message of `error`, and keeps its kind.
llvm::Error withPlace(const llvm::Twine &place, llvm::Error error);

} // namespace pumice

#endif // PUMICE_SUPPORT_ERROR_H
