// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Support/Error.h"

using namespace llvm;
using namespace pumice;

char Failure::ID;

Error pumice::invalid(const Twine &text) {
  return make_error<Failure>(FailureKind::Invalid, text);
}

Error pumice::unsupported(const Twine &text) {
  return make_error<Failure>(FailureKind::Unsupported, text);
}

Error pumice::unavailable(const Twine &text) {
  return make_error<Failure>(FailureKind::Unavailable, text);
}

FailureInfo pumice::takeFailure(Error error) {
  FailureInfo info{FailureKind::Invalid, ""};
  handleAllErrors(
      std::move(error),
      [&](const Failure &failure) {
        info = {failure.getKind(), failure.message()};
      },
      [&](const ErrorInfoBase &other) { info.text = other.message(); });
  return info;
}

Error pumice::withPlace(const Twine &place, Error error) {
  if (!error)
    return error;
  FailureInfo info = takeFailure(std::move(error));
  return make_error<Failure>(info.kind, place + ": " + info.text);
}
