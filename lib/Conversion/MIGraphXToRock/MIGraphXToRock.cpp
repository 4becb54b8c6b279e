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

static rock::DynamicAttr describeSizes(Builder &builder, func::FuncOp original,
                                       ArrayRef<Type> elements,
                                       const Sizes &sizes) {
  auto given = map_to_vector(sizes.given, [&](const SizeRef &size) {
    return builder.getAttr<rock::SizeAttr>(*size);
  });
  SmallVector<rock::BufferAttr> buffers;
  for (auto [number, element, buffer] : enumerate(elements, sizes.buffers))
    buffers.push_back(builder.getAttr<rock::BufferAttr>(
        element, number >= original.getNumArguments(),
        builder.getAttr<rock::LengthsAttr>(buffer.lengths),
        builder.getAttr<rock::LengthsAttr>(buffer.strides),
        builder.getAttr<rock::LengthsAttr>(buffer.packed)));
  auto conditions =
      map_to_vector(sizes.conditions, [&](const Sizes::Condition &condition) {
        return builder.getAttr<rock::ConditionAttr>(
            builder.getAttr<rock::FormulaAttr>(condition.value),
            condition.allowed.lo, condition.allowed.hi, condition.reason,
            condition.isLimit);
      });
  return builder.getAttr<rock::DynamicAttr>(given, buffers, conditions,
                                            nullptr);
}

/// The function that takes the place of `original`, with an empty body.
static func::FuncOp createKernel(OpBuilder &builder, func::FuncOp original,
                                 const Sizes &sizes) {
  SmallVector<Type> elements, buffers;
  for (Type type : llvm::concat<const Type>(original.getArgumentTypes(),
                                            original.getResultTypes()))
    elements.push_back(cast<MIXRShapedType>(type).getElementType());
  for (auto [element, buffer] : zip(elements, sizes.buffers))
    buffers.push_back(MemRefType::get(
        {std::min(getSpan(buffer.lengths, buffer.strides, &Length::getMax),
                  Length::kMax)},
        getStorageType(element)));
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
  if (!sizes.given.empty())
    kernel->setAttr(rock::kDynamicAttr,
                    describeSizes(builder, original, elements, sizes));
  recordConvolution(original, kernel, sizes);
  builder.setInsertionPointToStart(kernel.addEntryBlock());
  return kernel;
}

static LogicalResult convert(func::FuncOp function) {
  if (failed(checkFunction(function)))
    return failure();
  FailureOr<Sizes> sizes = Sizes::infer(function);
  if (failed(sizes) || failed(checkSizes(function, *sizes)))
    return failure();
  OpBuilder builder(function);
  func::FuncOp kernel = createKernel(builder, function, *sizes);
  LogicalResult status =
      Importer(builder, function.front(), kernel.getArguments(), *sizes).run();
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
