// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Checks.h"

#include "Views.h"
#include "pumice/Dialect/Rock/IR/Rock.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Support/Overlap.h"

using namespace pumice;
using namespace pumice::migraphx;

static constexpr int64_t kMaxRank = 16;
static constexpr int64_t kMaxOps = 2048;
static constexpr int64_t kMaxBuffers = 256;
/// Enough for the mask of 8192 queries and keys.
static constexpr int64_t kMaxLiteralElements = int64_t(1) << 26;

/// With each dynamic length 1, and each dynamic stride 0.
static MIXRShapedType getLeastType(MIXRShapedType type) {
  SmallVector<int64_t> shape(type.getShape()), strides(type.getStrides());
  llvm::replace(shape, ShapedType::kDynamic, int64_t(1));
  llvm::replace(strides, ShapedType::kDynamic, int64_t(0));
  return MIXRShapedType::get(shape, strides, type.getElementType());
}

static LogicalResult checkType(Value value) {
  auto type = dyn_cast<MIXRShapedType>(value.getType());
  Location loc = value.getLoc();
  if (!type)
    return emitError(loc, "expected a !migraphx.shaped value, not ")
           << value.getType();
  if (failed(type.check([&] { return emitError(loc); })))
    return failure();
  Type element = type.getElementType();
  if (isa<FloatType>(element) && element.getIntOrFloatBitWidth() > 32)
    return emitUnsupported(loc) << element << " is not compiled; use f32";
  MIXRShapedType least = getLeastType(type);
  if (type.getRank() > kMaxRank ||
      std::max(least.getSpan(), least.getNumElements()) > rock::kMaxIndex ||
      (!type.isStatic() && any_of(least.getStrides(), [](int64_t stride) {
        return stride > rock::kMaxIndex;
      })))
    return emitUnsupported(loc) << type << " has over " << kMaxRank
                                << " axes or spans over 2^44 elements";
  return success();
}

/// These are multiplied by each other and by the input's strides, which must
/// not overflow.
static LogicalResult checkWindow(Operation *op) {
  MIXRShapedType input = getLeastType(getShapedType(op->getOperand(0)));
  int64_t span = input.getSpan();
  if (input != op->getOperand(0).getType())
    span = std::max(span, *llvm::max_element(input.getStrides()));
  int64_t limit = std::min<int64_t>(1 << 16, (int64_t(1) << 54) / span);
  for (StringRef name : {"stride", "dilation", "padding"})
    for (const APInt &entry :
         op->getAttrOfType<ArrayAttr>(name).getAsValueRange<IntegerAttr>())
      if (entry.sgt(limit))
        return emitUnsupported(op->getLoc())
               << "'" << name << "' holds more than " << limit
               << "; slice or pad the input instead";
  return success();
}

static LogicalResult checkOp(Operation *op) {
  if (!op->isRegistered() || !isa<MIGraphXDialect>(op->getDialect()) ||
      isa<AsLogicalShapeOp, AsUnderlyingShapeOp>(op))
    return emitUnsupported(op->getLoc())
           << op->getName() << " is not an op that Pumice compiles; keep it "
           << "out of the fused module";
  if (failed(checkType(op->getResult(0))))
    return failure();
  Type element = getElementType(op->getResult(0));
  if ((element.getIntOrFloatBitWidth() < 8 ||
       (isa<Float8E8M0FNUType>(element) && !isa<ConvertOp>(op))) &&
      !op->hasTrait<View>() && !isa<LiteralOp, ConcatOp, GatherOp>(op))
    return emitUnsupported(op->getLoc())
           << op->getName() << " cannot produce " << element
           << ", which is only read; compute in a wider type";
  if (isa<ConvolutionOp, QuantConvolutionOp, BackwardsDataConvolutionOp>(op))
    return checkWindow(op);
  return success();
}

static LogicalResult checkResult(Value value) {
  MIXRShapedType type = getShapedType(value);
  if (type.getElementBitWidth() < 8 ||
      isa<Float8E8M0FNUType>(type.getElementType()))
    return emitUnsupported(value.getLoc())
           << "a result cannot be of " << type.getElementType()
           << "; convert it to a wider type";
  return success();
}

/// Comes before all work that grows with the module.
static LogicalResult checkSize(func::FuncOp function) {
  if (function.getNumArguments() + function.getNumResults() > kMaxBuffers)
    return emitUnsupported(function.getLoc())
           << "the function has over " << kMaxBuffers
           << " arguments and results; split it into several modules";
  int64_t ops = 0, elements = 0;
  for (Operation &op : function.front().without_terminator()) {
    if (++ops > kMaxOps)
      return emitUnsupported(op.getLoc())
             << "the function has over " << kMaxOps
             << " ops; split the module before this one";
    if (auto literal = dyn_cast<LiteralOp>(op);
        literal && !literal.getElements().isSplat())
      elements += literal.getElements().size();
    if (elements > kMaxLiteralElements)
      return emitUnsupported(op.getLoc())
             << "the literals hold over 2^26 elements; pass this one as an "
                "argument";
  }
  return success();
}

LogicalResult migraphx::checkFunction(func::FuncOp function) {
  if (!function.getBody().hasOneBlock() || function.getNumResults() == 0 ||
      !isa<func::ReturnOp>(function.front().back()))
    return emitError(function.getLoc(),
                     "a kernel is one block that returns at least one result");
  Block &body = function.front();
  return success(
      succeeded(checkSize(function)) &&
      all_of(body.getArguments(),
             [](Value value) { return succeeded(checkType(value)); }) &&
      all_of(body.without_terminator(),
             [](Operation &op) { return succeeded(checkOp(&op)); }) &&
      all_of(body.back().getOperands(),
             [](Value value) { return succeeded(checkResult(value)); }));
}

/// Each launch checks what a result's dynamic lengths and strides add.
static LogicalResult checkOverlap(Value result, const Sizes::Buffer &buffer) {
  SmallVector<int64_t> shape;
  for (auto [length, stride] : zip(buffer.lengths, buffer.strides))
    shape.push_back(length.isStatic() && stride.isStatic() ? length.getFactor()
                                                           : 1);
  std::string name = llvm::formatv("the result {0}", result.getType());
  if (llvm::Error error =
          checkNoOverlap(name, shape, buffer.strides.getTypical()))
    return emitFailure(result.getLoc(), std::move(error));
  return success();
}

LogicalResult migraphx::checkSizes(func::FuncOp function, const Sizes &sizes) {
  auto isTooLarge = [](const Lengths &lengths) {
    Length count = lengths.getProduct();
    return std::max(
               count.getFactor(),
               Lengths(getNominalShape(lengths)).getProduct().getFactor()) >
           rock::kMaxIndex;
  };
  auto refuse = [&] {
    return emitUnsupported(function.getLoc())
           << "a tensor holds or spans over 2^44 elements at the typical "
           << "sizes; give smaller ones in " << kSizeHintsAttr;
  };
  if (any_of(make_second_range(sizes.dynamicLengths), isTooLarge) ||
      any_of(sizes.buffers, [](const Sizes::Buffer &buffer) {
        return getSpan(buffer.lengths, buffer.strides, &Length::getTypical) >
               rock::kMaxIndex;
      }))
    return refuse();
  for (auto [result, buffer] :
       zip(function.front().back().getOperands(),
           drop_begin(sizes.buffers, function.getNumArguments())))
    if (failed(checkOverlap(result, buffer)))
      return failure();
  return success();
}
