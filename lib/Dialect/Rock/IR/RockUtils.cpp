// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Small builders and queries that several stages share.

#include "pumice/Dialect/Rock/IR/Rock.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace pumice;
using namespace pumice::rock;

VariableSet rock::getVaryingDims(ArrayRef<int64_t> shape) {
  VariableSet dims = 0;
  for (auto [dim, extent] : enumerate(shape))
    if (extent > 1)
      dims |= variableBit(dim);
  return dims;
}

SmallVector<int64_t> rock::keepDims(ArrayRef<int64_t> shape, VariableSet dims) {
  SmallVector<int64_t> kept;
  for (auto [dim, extent] : enumerate(shape))
    kept.push_back(dims & variableBit(dim) ? extent : 1);
  return kept;
}

std::optional<OperandType> rock::getOperandType(Type type) {
  if (type.isInteger(8))
    return OperandType::I8;
  return TypeSwitch<Type, std::optional<OperandType>>(type)
      .Case([](Float32Type) { return OperandType::F32; })
      .Case([](Float16Type) { return OperandType::F16; })
      .Case([](BFloat16Type) { return OperandType::BF16; })
      .Case([](Float8E4M3FNType) { return OperandType::E4M3; })
      .Case([](Float8E5M2Type) { return OperandType::E5M2; })
      .Case([](Float8E4M3FNUZType) { return OperandType::E4M3FNUZ; })
      .Case([](Float8E5M2FNUZType) { return OperandType::E5M2FNUZ; })
      .Case([](Float4E2M1FNType) { return OperandType::E2M1; })
      .Default([](Type) { return std::nullopt; });
}

static Value createSplat(OpBuilder &builder, Location loc, Type type,
                         TypedAttr element) {
  if (auto shaped = dyn_cast<ShapedType>(type))
    element = DenseElementsAttr::get(shaped, Attribute(element));
  return arith::ConstantOp::create(builder, loc, element);
}

Value rock::createConstant(OpBuilder &builder, Location loc, Type type,
                           double value) {
  Type element = getElementTypeOrSelf(type);
  if (isa<FloatType>(element))
    return createSplat(builder, loc, type, FloatAttr::get(element, value));
  APInt bits(element.getIntOrFloatBitWidth(), static_cast<int64_t>(value),
             /*isSigned=*/true, /*implicitTrunc=*/true);
  return createSplat(builder, loc, type, IntegerAttr::get(element, bits));
}

std::optional<double> rock::getConstantFloat(Value value) {
  APFloat constant(0.0);
  if (!matchPattern(value, m_ConstantFloat(&constant)))
    return std::nullopt;
  return constant.convertToDouble();
}

Value rock::createIdentity(OpBuilder &builder, Location loc, Combiner combiner,
                           Type type) {
  Type element = getElementTypeOrSelf(type);
  if (combiner == Combiner::Sum || combiner == Combiner::UnsignedMax)
    return createConstant(builder, loc, type, 0);
  if (isa<FloatType>(element))
    return createConstant(builder, loc, type, -INFINITY);
  APInt least = APInt::getSignedMinValue(element.getIntOrFloatBitWidth());
  return createSplat(builder, loc, type, IntegerAttr::get(element, least));
}

Value rock::createCombination(OpBuilder &builder, Location loc,
                              Combiner combiner, Value a, Value b) {
  if (isa<FloatType>(getElementTypeOrSelf(a))) {
    if (combiner == Combiner::Sum)
      return arith::AddFOp::create(builder, loc, a, b);
    if (combiner == Combiner::MaxNumber)
      return arith::MaxNumFOp::create(builder, loc, a, b);
    return arith::MaximumFOp::create(builder, loc, a, b);
  }
  if (combiner == Combiner::Sum)
    return arith::AddIOp::create(builder, loc, a, b);
  if (combiner == Combiner::UnsignedMax)
    return arith::MaxUIOp::create(builder, loc, a, b);
  return arith::MaxSIOp::create(builder, loc, a, b);
}

/// The tiny multiple of the value that is added back vanishes in rounding,
/// unless it is an infinity or NaN.
static constexpr double kTiny = 0x1p-126;

Value rock::createSaturation(OpBuilder &builder, Location loc, Value value,
                             FloatType type) {
  auto like = [&](double number) {
    return createConstant(builder, loc, value.getType(), number);
  };
  double largest =
      APFloat::getLargest(type.getFloatSemantics()).convertToDouble();
  Value low = like(-largest), high = like(largest);
  Value clamped = builder.createOrFold<math::ClampFOp>(loc, value, low, high);
  return builder.createOrFold<math::FmaOp>(loc, value, like(kTiny), clamped);
}

Value rock::matchSaturation(Value value) {
  auto sum = value.getDefiningOp<math::FmaOp>();
  auto clamp = sum ? sum.getC().getDefiningOp<math::ClampFOp>() : nullptr;
  return clamp && clamp.getValue() == sum.getA() &&
                 getConstantFloat(sum.getB()) == kTiny
             ? sum.getA()
             : nullptr;
}

Value rock::createBroadcast(OpBuilder &builder, Location loc, Value value,
                            const Lengths &shape) {
  if (getLengths(value) == shape)
    return value;
  return BroadcastOp::create(
      builder, loc, getTensorType(shape, getElementTypeOrSelf(value)), value);
}

SmallVector<Operation *> rock::getSlice(Value value,
                                        function_ref<bool(Value)> isKnown) {
  llvm::SetVector<Operation *> ops;
  auto visit = [&](Value next) {
    if (isa<TensorType>(next.getType()) && !(isKnown && isKnown(next)))
      ops.insert(next.getDefiningOp());
  };
  visit(value);
  for (size_t i = 0; i < ops.size(); ++i)
    if (!isReduction(ops[i]))
      for_each(ops[i]->getOperands(), visit);
  SmallVector<Operation *> ordered(ops.getArrayRef());
  sort(ordered,
       [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  return ordered;
}

bool rock::dependsOn(Value value, function_ref<bool(Operation *)> matches) {
  llvm::SetVector<Operation *> ops;
  ops.insert(value.getDefiningOp());
  for (size_t i = 0; i < ops.size(); ++i) {
    if (matches(ops[i]))
      return true;
    for (Value operand : ops[i]->getOperands())
      if (Operation *source = operand.getDefiningOp())
        ops.insert(source);
  }
  return false;
}

void rock::eraseDeadOps(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isOpTriviallyDead(op))
      op->erase();
  });
}
