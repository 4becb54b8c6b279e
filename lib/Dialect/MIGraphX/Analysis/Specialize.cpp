// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Makes the static function that the reference evaluates. Its ops are verified
// as any static ones are, which checks the inferred lengths against a second
// opinion.

#include "pumice/Dialect/MIGraphX/Analysis/Sizes.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Verifier.h"
#include "pumice/Support/Diagnostics.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace pumice;
using namespace pumice::migraphx;

static bool isEmpty(Value value) {
  return is_contained(getShapedType(value).getShape(), 0);
}

static MIXRShapedType getRowMajor(ArrayRef<int64_t> shape, Type element) {
  SmallVector<int64_t> strides(shape.size());
  int64_t next = 1;
  for (auto [length, stride] : reverse(zip(shape, strides)))
    stride = std::exchange(next, next * length);
  return MIXRShapedType::get(shape, strides, element);
}

/// What `op` gives from no elements: zero, but for a maximum and a mean.
static Attribute getValueOfNothing(Operation *op, Type element) {
  if (auto type = dyn_cast<FloatType>(element)) {
    const llvm::fltSemantics &semantics = type.getFloatSemantics();
    APFloat value = APFloat::semanticsHasZero(semantics)
                        ? APFloat::getZero(semantics)
                        : APFloat::getSmallest(semantics);
    if (isa<ReduceMaxOp>(op))
      value = APFloat::semanticsHasInf(semantics)
                  ? APFloat::getInf(semantics, /*Negative=*/true)
                  : APFloat::getLargest(semantics, /*Negative=*/true);
    if (isa<ReduceMeanOp>(op)) {
      bool isInexact = false;
      value = APFloat::getNaN(APFloat::IEEEsingle());
      value.convert(semantics, APFloat::rmNearestTiesToEven, &isInexact);
    }
    return FloatAttr::get(type, value);
  }
  unsigned bits = element.getIntOrFloatBitWidth();
  return IntegerAttr::get(element,
                          isa<ReduceMaxOp>(op) && !element.isUnsignedInteger()
                              ? APInt::getSignedMinValue(bits)
                              : APInt::getZero(bits));
}

namespace {
class Specializer {
public:
  Specializer(OpBuilder &builder, const Sizes &sizes)
      : builder(builder), sizes(sizes) {}

  /// The static twin of the result of `op`.
  FailureOr<Value> convert(Operation *op);

  IRMapping values;

private:
  Value cutLiteral(LiteralOp op, MIXRShapedType type);
  FailureOr<Value> writeOut(IotaOp op, MIXRShapedType type);

  OpBuilder &builder;
  const Sizes &sizes;
};
} // namespace

Value Specializer::cutLiteral(LiteralOp op, MIXRShapedType type) {
  ArrayRef<int64_t> whole = op.getElements().getType().getShape();
  Value literal = LiteralOp::create(builder, op.getLoc(),
                                    getRowMajor(whole, type.getElementType()),
                                    op.getValue());
  return SliceOp::create(
      builder, op.getLoc(), type, literal,
      builder.getI64ArrayAttr(to_vector(llvm::seq(type.getRank()))),
      builder.getI64ArrayAttr(type.getShape()),
      builder.getI64ArrayAttr(SmallVector<int64_t>(type.getRank())));
}

FailureOr<Value> Specializer::writeOut(IotaOp op, MIXRShapedType type) {
  constexpr int64_t kMaxPositions = int64_t(1) << 26;
  int64_t length = type.getShape()[op.getAxis()];
  if (length > kMaxPositions)
    return emitUnsupported(op.getLoc())
           << "the reference counts at most 2^26 positions; verify at smaller "
              "sizes";
  Type element = type.getElementType();
  auto positions = to_vector(llvm::seq(static_cast<int32_t>(length)));
  Value literal =
      LiteralOp::create(builder, op.getLoc(), getRowMajor(length, element),
                        DenseElementsAttr::get(
                            RankedTensorType::get(length, builder.getI32Type()),
                            ArrayRef(positions))
                            .bitcast(element));
  return BroadcastOp::create(builder, op.getLoc(), type, literal,
                             op.getAxisAttr(),
                             builder.getI64ArrayAttr(type.getShape()))
      .getResult();
}

FailureOr<Value> Specializer::convert(Operation *op) {
  MIXRShapedType original = getShapedType(op->getResult(0));
  SmallVector<int64_t> shape = sizes.getLengths(op->getResult(0)).getTypical();
  Type element = original.getElementType();
  MIXRShapedType type =
      original.isStatic() ? original : getRowMajor(shape, element);
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    if (!isa<ConcatOp>(op) || !isEmpty(values.lookup(operand)))
      operands.push_back(values.lookup(operand));

  if (is_contained(shape, 0) || any_of(operands, isEmpty))
    return LiteralOp::create(
               builder, op->getLoc(), type,
               DenseElementsAttr::get(RankedTensorType::get(1, element),
                                      getValueOfNothing(op, element)))
        .getResult();
  if (auto iota = dyn_cast<IotaOp>(op))
    return writeOut(iota, type);
  if (auto literal = dyn_cast<LiteralOp>(op);
      literal && !literal.getElements().isSplat() &&
      literal.getElements().getType().getShape() != ArrayRef(shape))
    return cutLiteral(literal, type);

  // The sizes must not change where a broadcast's new axes go.
  if (isa<MultiBroadcastOp>(op) && !original.isStatic()) {
    SmallVector<int64_t> strides(type.getStrides());
    for (auto [stride, length] : zip(strides, sizes.getAlignedLengths(op)))
      stride *= length != 1;
    type = MIXRShapedType::get(shape, strides, element);
  }
  Operation *clone = builder.clone(*op);
  clone->setOperands(operands);
  clone->getResult(0).setType(type);
  TypeSwitch<Operation *>(clone).Case<ConvolutionOp, QuantConvolutionOp>(
      [&](auto conv) {
        auto padding = sizes.getPadding(op, conv.getGeometry());
        SmallVector<int64_t> sides;
        for (size_t side : {0, 1})
          for (const std::array<IndexExpr, 2> &axis : padding)
            sides.push_back(axis[side].evaluate({}));
        conv.setPaddingAttr(builder.getI64ArrayAttr(sides));
      });
  if (failed(verify(clone)))
    return failure();
  return clone->getResult(0);
}

FailureOr<OwningOpRef<ModuleOp>>
migraphx::specialize(func::FuncOp function, ArrayRef<int64_t> values) {
  FailureOr<Sizes> sizes = Sizes::infer(function, values);
  if (failed(sizes))
    return failure();
  SmallVector<Type> types(function.getArgumentTypes());
  llvm::append_range(types, function.getResultTypes());
  for (auto [type, buffer] : zip(types, sizes->buffers))
    type = MIXRShapedType::get(buffer.lengths.getTypical(),
                               buffer.strides.getTypical(),
                               cast<MIXRShapedType>(type).getElementType());
  ArrayRef<Type> results = ArrayRef(types).take_back(function.getNumResults());

  OwningOpRef<ModuleOp> module = ModuleOp::create(function.getLoc());
  OpBuilder builder = OpBuilder::atBlockEnd(module->getBody());
  auto twin = func::FuncOp::create(
      builder, function.getLoc(), function.getName(),
      builder.getFunctionType(ArrayRef(types).drop_back(results.size()),
                              results));
  builder.setInsertionPointToStart(twin.addEntryBlock());
  Specializer specializer(builder, *sizes);
  for (auto [from, to] : zip(function.getArguments(), twin.getArguments())) {
    to.setLoc(from.getLoc());
    specializer.values.map(from, to);
  }
  for (Operation &op : function.front().without_terminator()) {
    FailureOr<Value> value = specializer.convert(&op);
    if (failed(value))
      return failure();
    specializer.values.map(op.getResult(0), *value);
  }

  // Only a result's strides mean anything, and a value may be several results.
  SmallVector<Value> returned;
  Operation &terminator = function.front().back();
  for (auto [result, type] : zip(terminator.getOperands(), results)) {
    Value &value = returned.emplace_back(specializer.values.lookup(result));
    if (value.getType() == type)
      continue;
    if (isEmpty(value))
      value = LiteralOp::create(
          builder, value.getLoc(), type,
          DenseElementsAttr::get(
              RankedTensorType::get(1, getShapedType(value).getElementType()),
              getValueOfNothing(twin, getShapedType(value).getElementType())));
    else
      value = ReshapeOp::create(
          builder, value.getLoc(), type, value,
          builder.getI64ArrayAttr(getShapedType(value).getShape()));
  }
  func::ReturnOp::create(builder, terminator.getLoc(), returned);
  // The kernel may follow a page table whose pages go only into empty tensors,
  // and it is the `deref` that gets the table valid addresses.
  for (Operation &op : make_early_inc_range(reverse(twin.front())))
    if (!isa<DerefOp>(op) && isOpTriviallyDead(&op))
      op.erase();
  return module;
}
