// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Tensor.h"

#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/Parallel.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::reference;

SmallVector<int64_t> reference::getRowMajorStrides(ArrayRef<int64_t> shape) {
  SmallVector<int64_t> strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

Tensor Tensor::allocate(ArrayRef<int64_t> shape) {
  auto storage = std::make_shared<std::vector<Interval>>(
      ShapedType::getNumElements(shape));
  return {llvm::to_vector(shape), getRowMajorStrides(shape),
          std::shared_ptr<Interval>(storage, storage->data())};
}

Tensor Tensor::splat(ArrayRef<int64_t> shape, const Interval &value) {
  return {llvm::to_vector(shape), SmallVector<int64_t>(shape.size(), 0),
          std::make_shared<Interval>(value)};
}

int64_t Tensor::size() const { return ShapedType::getNumElements(shape); }

Tensor Tensor::toRowMajor() const {
  bool isRowMajor = true;
  for (auto [length, stride, expected] :
       llvm::zip_equal(shape, strides, getRowMajorStrides(shape)))
    isRowMajor &= length == 1 || stride == expected;
  if (isRowMajor)
    return *this;
  Tensor copy = allocate(shape);
  Cursor cursor(shape, strides);
  for (int64_t i = 0, end = size(); i < end; ++i, cursor.advance())
    copy[i] = (*this)[cursor.getOffset()];
  return copy;
}

Tensor Tensor::reshape(ArrayRef<int64_t> lengths) const {
  auto isLong = [](int64_t length) { return length != 1; };
  // Axes of length 1 come and go without a copy.
  if (llvm::equal(llvm::make_filter_range(shape, isLong),
                  llvm::make_filter_range(lengths, isLong))) {
    Tensor result = *this;
    result.shape.assign(lengths);
    result.strides.assign(lengths.size(), 0);
    for (size_t axis = 0, source = 0; axis < lengths.size(); ++axis) {
      if (lengths[axis] == 1)
        continue;
      while (shape[source] == 1)
        ++source;
      result.strides[axis] = strides[source++];
    }
    return result;
  }
  Tensor result = toRowMajor();
  result.shape.assign(lengths);
  result.strides = getRowMajorStrides(lengths);
  return result;
}

Tensor Tensor::stretch(ArrayRef<int64_t> lengths) const {
  Tensor result = *this;
  result.shape.assign(lengths);
  result.strides.assign(lengths.size(), 0);
  for (auto [stride, length, own] :
       llvm::zip(llvm::reverse(result.strides), llvm::reverse(shape),
                 llvm::reverse(strides)))
    stride = length == 1 ? 0 : own;
  return result;
}

SmallVector<int64_t> reference::getUnrepeatedLengths(Operation *broadcast) {
  auto from = migraphx::getShapedType(broadcast->getOperand(0));
  auto to = migraphx::getShapedType(broadcast->getResult(0));
  int64_t before = to.getRank() - from.getRank();
  SmallVector<int64_t> lengths;
  if (auto op = dyn_cast<migraphx::BroadcastOp>(broadcast)) {
    before = op.getAxisAttr().getInt();
    before += before < 0 ? to.getRank() : 0;
  } else if (before > 0) {
    for (auto [length, stride] : llvm::zip(to.getShape(), to.getStrides()))
      lengths.push_back(stride == 0 ? 1 : length);
    if (ShapedType::getNumElements(lengths) == from.getNumElements())
      return lengths;
  }
  lengths.assign(before, 1);
  llvm::append_range(lengths, from.getShape());
  lengths.resize(to.getRank(), 1);
  return lengths;
}

Tensor reference::applyView(Operation *view, const Tensor &input) {
  ArrayRef<int64_t> lengths =
      migraphx::getShapedType(view->getResult(0)).getShape();
  if (isa<migraphx::ReshapeOp>(view))
    return input.reshape(lengths);
  if (isa<migraphx::BroadcastOp, migraphx::MultiBroadcastOp>(view))
    return input.reshape(getUnrepeatedLengths(view)).stretch(lengths);
  Tensor result = input;
  result.shape.assign(lengths);
  llvm::TypeSwitch<Operation *>(view)
      .Case([&](migraphx::TransposeOp op) {
        for (auto [axis, source] : llvm::enumerate(op.getInputAxes()))
          result.strides[axis] = input.strides[source];
      })
      .Case([&](migraphx::SliceOp op) {
        int64_t offset = 0;
        for (auto [start, stride] : llvm::zip(op.getOffsets(), input.strides))
          offset += start * stride;
        result.data = std::shared_ptr<Interval>(input.data, &input[offset]);
      })
      .DefaultUnreachable("not a view");
  return result;
}

Tensor reference::mapElements(ArrayRef<Tensor> operands,
                              function_ref<Interval(const Interval *)> f) {
  SmallVector<int64_t> distinct = operands[0].shape;
  for (size_t axis = 0; axis < distinct.size(); ++axis)
    if (llvm::all_of(operands,
                     [&](const Tensor &t) { return t.strides[axis] == 0; }))
      distinct[axis] = 1;

  constexpr int64_t kChunk = 1 << 14;
  Tensor result = Tensor::allocate(distinct);
  int64_t size = result.size();
  llvm::parallelFor(0, llvm::divideCeil(size, kChunk), [&](size_t chunk) {
    int64_t first = static_cast<int64_t>(chunk) * kChunk;
    SmallVector<Cursor, 3> cursors;
    for (const Tensor &operand : operands)
      cursors.emplace_back(distinct, operand.strides, first);
    SmallVector<Interval, 3> values(operands.size());
    for (int64_t i = first; i < std::min(size, first + kChunk); ++i) {
      for (size_t j = 0; j < operands.size(); ++j) {
        values[j] = operands[j][cursors[j].getOffset()];
        cursors[j].advance();
      }
      result[i] = f(values.data());
    }
  });

  result.shape = operands[0].shape;
  for (size_t axis = 0; axis < distinct.size(); ++axis)
    if (distinct[axis] == 1)
      result.strides[axis] = 0;
  return result;
}
