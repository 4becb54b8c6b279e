// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Kernel attributes, and small builders that several stages share.

#include "pumice/Dialect/Rock/IR/Rock.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "pumice/Support/Diagnostics.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace pumice;
using namespace pumice::rock;

Attribute rock::getKernelAttr(Operation *op, StringRef name) {
  for (; op; op = op->getParentOp())
    for (StringRef spelling : {name, name.split('.').second})
      if (Attribute attr = op->getAttr(spelling))
        return attr;
  return {};
}

FailureOr<Arch> rock::getArch(Operation *op) {
  auto text = dyn_cast_or_null<StringAttr>(getKernelAttr(op, kArchAttr));
  if (!text || text.empty())
    return emitError(op->getLoc(), "the kernel names no target; set rock.arch "
                                   "or pass --arch, for example --arch gfx942");
  llvm::Expected<Arch> arch = parseArch(text.getValue());
  if (!arch)
    return emitFailure(op->getLoc(), arch.takeError());
  return std::move(*arch);
}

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

void rock::eraseDeadOps(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isOpTriviallyDead(op))
      op->erase();
  });
}
