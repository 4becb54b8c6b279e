// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Description.h"

#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "pumice/Dialect/Rock/IR/Rock.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace pumice;
using namespace pumice::migraphx;

/// The strides of these axes of `value`. Dynamic ones are given the order that
/// they have in a packed tensor, which is all that a key tells.
static SmallVector<int64_t> permuteStrides(Value value,
                                           ArrayRef<int64_t> axes) {
  return map_to_vector(axes, [&](int64_t axis) {
    int64_t stride = getShapedType(value).getStrides()[axis];
    return ShapedType::isDynamic(stride) ? INT64_MAX - axis : stride;
  });
}

/// The strides that `value` is read with. Only those of arguments are sure, so
/// it is followed back as far as its axes stay apart.
static SmallVector<int64_t> getLoadStrides(Value value) {
  auto axes = to_vector(llvm::seq(getShapedType(value).getRank()));
  while (Operation *op = value.getDefiningOp()) {
    if (auto transpose = dyn_cast<TransposeOp>(op)) {
      SmallVector<int64_t> permutation = transpose.getInputAxes();
      for (int64_t &axis : axes)
        axis = permutation[axis];
    } else if (!op->hasTrait<Elementwise>() && !isa<SliceOp>(op)) {
      break;
    }
    // An elementwise operand may have fewer axes.
    auto source = find_if(op->getOperands(), [&](Value operand) {
      return getShapedType(operand).getRank() == std::ssize(axes);
    });
    if (source == op->operand_end())
      break;
    value = *source;
  }
  return permuteStrides(value, axes);
}

/// Likewise, forward to a result.
static SmallVector<int64_t> getStoreStrides(Value value) {
  auto axes = to_vector(llvm::seq(getShapedType(value).getRank()));
  while (value.hasOneUse()) {
    Operation *op = *value.user_begin();
    if (auto transpose = dyn_cast<TransposeOp>(op)) {
      SmallVector<int64_t> permutation = transpose.getInputAxes();
      for (int64_t &axis : axes)
        axis = find(permutation, axis) - permutation.begin();
    } else if (!op->hasTrait<Elementwise>()) {
      break;
    }
    value = op->getResult(0);
  }
  return permuteStrides(value, axes);
}

/// The axes from the outermost, as in NGC01. Groups divide `groupedAxis`.
static std::string getOrder(ArrayRef<int64_t> strides, size_t groupedAxis) {
  auto axes = to_vector(llvm::seq(strides.size()));
  llvm::stable_sort(
      axes, [&](size_t a, size_t b) { return strides[a] > strides[b]; });
  std::string order;
  for (size_t axis : axes) {
    if (axis == groupedAxis)
      order += 'G';
    order += axis < 2 ? "NC"[axis] : llvm::hexdigit(axis - 2, true);
  }
  return order;
}

static rock::ConvolutionAttr
describe(Operation *conv, const ConvGeometry &geometry, const Sizes &sizes) {
  bool isBackward = isa<BackwardsDataConvolutionOp>(conv);
  Value image = conv->getOperand(0), filter = conv->getOperand(1);
  Value result = conv->getResult(0);
  std::string input = getOrder(getLoadStrides(image), 1);
  std::string output = getOrder(getStoreStrides(result), 1);
  if (isBackward) {
    std::swap(image, result);
    std::swap(input, output);
  }
  SmallVector<int64_t> shape = sizes.getLengths(image).getTypical();
  ArrayRef<int64_t> filterShape = getShapedType(filter).getShape();
  auto padLow = llvm::map_to_vector(
      sizes.getPadding(conv, geometry),
      [](const auto &sides) { return sides[0].evaluate({}); });
  auto list = [&](ArrayRef<int64_t> values) {
    return DenseI64ArrayAttr::get(conv->getContext(), values);
  };
  return rock::ConvolutionAttr::get(
      conv->getContext(), isBackward, getOrder(getLoadStrides(filter), 0),
      input, output, shape[0], shape[1], filterShape[0], geometry.groups,
      list(ArrayRef(shape).drop_front(2)), list(filterShape.drop_front(2)),
      list(padLow), list(geometry.strides), list(geometry.dilations));
}

void migraphx::recordConvolution(func::FuncOp original, func::FuncOp kernel,
                                 const Sizes &sizes) {
  for (Operation &op : reverse(original.front()))
    TypeSwitch<Operation *>(&op)
        .Case<ConvolutionOp, QuantConvolutionOp, BackwardsDataConvolutionOp>(
            [&](auto conv) {
              kernel->setAttr(rock::kConvolutionAttr,
                              describe(conv, conv.getGeometry(), sizes));
            });
}
