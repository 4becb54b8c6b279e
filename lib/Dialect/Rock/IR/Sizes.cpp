// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Dynamic lengths in types, and the sizes of a kernel.

#include "pumice/Dialect/Rock/IR/Rock.h"

using namespace pumice;
using namespace pumice::rock;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

Lengths rock::getLengths(Value value) {
  auto type = cast<RankedTensorType>(value.getType());
  if (auto lengths = dyn_cast_or_null<LengthsAttr>(type.getEncoding()))
    return lengths.getValue();
  return type.getShape();
}

RankedTensorType rock::getTensorType(const Lengths &lengths, Type element) {
  return RankedTensorType::get(
      getNominalShape(lengths), element,
      lengths.isStatic() ? nullptr
                         : LengthsAttr::get(element.getContext(), lengths));
}

Lengths rock::keepLengths(Lengths lengths, VariableSet dims) {
  for (auto [dim, length] : enumerate(lengths))
    if (!(dims & variableBit(dim)))
      length = 1;
  return lengths;
}

Value rock::createSize(OpBuilder &builder, Location loc, const Lengths &lengths,
                       const IndexExpr &value) {
  return IndexOp::create(
      builder, loc, getTensorType(lengths, builder.getI64Type()),
      builder.getAttr<MapAttr>(IndexMap::get(lengths, value)));
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

SizeRef SizeAttr::getValue() const {
  return Size::give(getName().str(), getMax(), getTypical(), getDivisor());
}

LogicalResult SizeAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               StringRef name, int64_t max, int64_t typical,
                               int64_t divisor) {
  if (!isSizeName(name))
    return emitError() << "'" << name << "' cannot name a size";
  if (max > Length::kMax || typical < 0 || typical > max || divisor < 1 ||
      divisor > Length::kMax || typical % divisor)
    return emitError() << "a size needs a typical value that is a multiple of "
                          "its divisor, from 0 to a maximum of at most 2^44";
  return success();
}

LogicalResult BufferAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 Type element, bool, LengthsAttr lengths,
                                 LengthsAttr strides, LengthsAttr packed) {
  constexpr size_t kMaxRank = 16;
  if (!element.isIntOrFloat() || lengths.getValue().size() > kMaxRank ||
      !llvm::all_equal({lengths.getValue().size(), strides.getValue().size(),
                        packed.getValue().size()}))
    return emitError() << "a buffer needs a number type, and a stride and a "
                          "packed stride for each of up to 16 lengths";
  return success();
}

DynamicAttr DynamicAttr::withGrid(const IndexExpr &grid,
                                  ArrayRef<ConditionAttr> more) const {
  SmallVector<ConditionAttr> conditions(getConditions());
  conditions.append(more.begin(), more.end());
  return get(getContext(), getSizes(), getBuffers(), conditions,
             FormulaAttr::get(getContext(), grid));
}

DynamicAttr rock::getDynamic(Operation *kernel) {
  return kernel->getAttrOfType<DynamicAttr>(kDynamicAttr);
}

LogicalResult rock::verifySizes(func::FuncOp kernel) {
  DynamicAttr dynamic = getDynamic(kernel);
  if (dynamic && dynamic.getBuffers().size() != kernel.getNumArguments())
    return emitError(kernel.getLoc(), kDynamicAttr)
           << " must describe each of the kernel's buffers";
  WalkResult result = kernel.walk([&](Operation *op) {
    auto map = op->getAttrOfType<MapAttr>("map");
    if (!map)
      return WalkResult::advance();
    SmallVector<SizeRef> used;
    collectSizes(map.getValue().index, used);
    for (const Bound &bound : map.getValue().validity)
      collectSizes(bound.getExpr(), used);
    for (const SizeRef &size : used)
      if (size->isGiven() &&
          !(dynamic && is_contained(dynamic.getSizes(),
                                    SizeAttr::get(op->getContext(), *size))))
        return WalkResult(op->emitOpError("uses the size '")
                          << size->name << "', which the kernel's "
                          << kDynamicAttr << " does not list");
    return WalkResult::advance();
  });
  return success(!result.wasInterrupted());
}
