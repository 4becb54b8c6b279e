// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Replaces a `migraphx` function by a `rock` kernel on buffers.

#include "pumice/Conversion/Passes.h"

#include "Checks.h"
#include "Description.h"
#include "Importer.h"
#include "pumice/Dialect/Rock/IR/Rock.h"

namespace pumice {
#define GEN_PASS_DEF_IMPORTMIGRAPHX
#include "pumice/Conversion/Passes.h.inc"
} // namespace pumice

using namespace pumice;
using namespace pumice::migraphx;

static MemRefType getBufferType(Type type) {
  auto shaped = cast<MIXRShapedType>(type);
  return MemRefType::get({shaped.getSpan()},
                         getStorageType(shaped.getElementType()));
}

/// The function that takes the place of `original`, with an empty body.
static func::FuncOp createKernel(OpBuilder &builder, func::FuncOp original) {
  SmallVector<Type> buffers;
  for (Type type : llvm::concat<const Type>(original.getArgumentTypes(),
                                            original.getResultTypes()))
    buffers.push_back(getBufferType(type));
  auto kernel =
      func::FuncOp::create(builder, original.getLoc(), original.getName(),
                           builder.getFunctionType(buffers, {}));
  kernel->setAttr(rock::kKernelAttr, builder.getUnitAttr());
  for (StringRef name : {rock::kKernelAttr, rock::kArchAttr, rock::kNumCUsAttr,
                         rock::kNumChipletsAttr, rock::kSplitKAttr,
                         rock::kAllowWorkspaceAttr, rock::kPerfConfigAttr})
    if (Attribute attr = rock::getKernelAttr(original, name))
      kernel->setAttr(name, attr);
  for (Operation &op : original.front())
    if (Attribute config = op.getAttr("perf_config");
        config && !original->hasAttr(rock::kPerfConfigAttr))
      kernel->setAttr(rock::kPerfConfigAttr, config);
  recordConvolution(original, kernel);
  builder.setInsertionPointToStart(kernel.addEntryBlock());
  return kernel;
}

static LogicalResult convert(func::FuncOp function) {
  if (failed(checkFunction(function)))
    return failure();
  OpBuilder builder(function);
  func::FuncOp kernel = createKernel(builder, function);
  LogicalResult status =
      Importer(builder, function.front(), kernel.getArguments()).run();
  func::ReturnOp::create(builder, function.getLoc());
  rock::eraseDeadOps(kernel);
  (succeeded(status) ? function : kernel).erase();
  return status;
}

namespace {
struct ImportMIGraphXPass
    : pumice::impl::ImportMIGraphXBase<ImportMIGraphXPass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> function = rock::getOnlyFunction(getOperation());
    if (failed(function) || failed(convert(*function)))
      signalPassFailure();
  }
};
} // namespace
