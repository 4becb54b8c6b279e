// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Conversion/Passes.h"

#include "pumice/Dialect/Tile/IR/Tile.h"
#include "pumice/Target/ThreadKernel.h"

namespace pumice {
#define GEN_PASS_DEF_THREADTOBINARY
#include "pumice/Conversion/Passes.h.inc"
} // namespace pumice

using namespace pumice;

namespace {
struct ThreadToBinaryPass
    : pumice::impl::ThreadToBinaryBase<ThreadToBinaryPass> {
  void runOnOperation() override {
    FailureOr<ThreadKernel> kernel = ThreadKernel::find(getOperation());
    if (failed(kernel))
      return signalPassFailure();
    FailureOr<std::string> object = kernel->translate(CodeForm::CodeObject);
    if (failed(object))
      return signalPassFailure();
    kernel->replaceByBinary(*object);
  }
};
} // namespace
