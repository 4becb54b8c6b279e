// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A real kv-cache holds garbage past its length, and 0 times NaN is NaN. Seeded
// inputs put NaN there, so that a kernel which masks only the scores fails.

#include "Evaluator.h"
#include "Ops.h"
#include "Uses.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::migraphx;
using namespace pumice::reference;

/// Skips views and conversions, and lists them from the last to the first.
static Value getSource(Value value, SmallVectorImpl<Operation *> *views = {}) {
  for (Operation *op = value.getDefiningOp();
       op && (op->hasTrait<View>() || isa<ConvertOp>(op));
       op = value.getDefiningOp()) {
    if (views)
      views->push_back(op);
    value = op->getOperand(0);
  }
  return value;
}

/// Matches `where(positions > length, -inf, scores)`.
static bool isLengthMask(WhereOp where) {
  auto greater = getSource(where.getCondition()).getDefiningOp<GreaterOp>();
  auto fill = getSource(where.getTrueValue()).getDefiningOp<LiteralOp>();
  return greater && getSource(greater.getLhs()).getDefiningOp<LiteralOp>() &&
         isa<BlockArgument>(getSource(greater.getRhs())) && fill &&
         fill.getElements().isSplat() &&
         evaluateLiteral(fill)[0].is(-kInfinity);
}

/// Puts NaN in the elements of the argument behind `operand` that only unused
/// keys read. `isUsed` is indexed [batch, key], and the keys lie along the
/// operand's axis `keyAxis`, counted from the end.
static void spoil(Value operand, size_t keyAxis, ArrayRef<char> isUsed,
                  MutableArrayRef<NpyArray> arguments) {
  SmallVector<Operation *> views;
  auto argument = dyn_cast<BlockArgument>(getSource(operand, &views));
  if (!argument || !Format::of(argument).hasNaN ||
      !getShapedType(argument).isPacked())
    return;
  Tensor origins = Tensor::allocate(getShapedType(argument).getShape());
  NpyArray &array = arguments[argument.getArgNumber()];
  for (int64_t i = 0; i < std::ssize(array); ++i)
    origins[i] = Interval::point(static_cast<double>(i));
  for (Operation *view : llvm::reverse(views))
    origins =
        view->hasTrait<View>()
            ? applyView(view, origins)
            : origins.stretch(getShapedType(view->getResult(0)).getShape());

  enum State : uint8_t { Unread, Unused, Used };
  std::vector<State> states(array.size(), Unread);
  size_t rank = origins.shape.size();
  int64_t matrix = origins.shape[rank - 1] * origins.shape[rank - 2];
  int64_t keys = origins.shape[rank - keyAxis];
  if (origins.size() / matrix * keys != std::ssize(isUsed))
    return;
  Cursor cursor(origins.shape, origins.strides);
  for (int64_t i = 0, end = origins.size(); i < end; ++i, cursor.advance()) {
    State &state = states[static_cast<size_t>(origins[cursor.getOffset()].lo)];
    int64_t key = i / matrix * keys + cursor.getIndex()[rank - keyAxis];
    state = std::max(state, isUsed[key] ? Used : Unused);
  }
  for (size_t i = 0; i < array.size(); ++i)
    if (states[i] == Unused)
      array.set(i, std::nan(""));
}

void reference::spoilUnusedCache(func::FuncOp function,
                                 MutableArrayRef<NpyArray> arguments) {
  auto dots = llvm::to_vector(function.getOps<DotOp>());
  auto wheres = function.getOps<WhereOp>();
  auto mask = llvm::find_if(wheres, isLengthMask);
  if (dots.size() != 2 || mask == wheres.end())
    return;
  WhereOp where = *mask;
  ArrayRef<int64_t> shape = where.getType().getShape();
  if (dots[0].getType().getShape() != shape ||
      dots[1].getLhs().getType().getShape() != shape)
    return;
  auto masked = llvm::expectedToOptional(
      evaluateValues(function, arguments, where.getCondition()));
  if (!masked)
    return;

  Tensor isMasked = masked->front().stretch(shape);
  int64_t keys = shape.back(), queries = shape[shape.size() - 2];
  SmallVector<char> isUsed(isMasked.size() / queries, false);
  Cursor cursor(isMasked.shape, isMasked.strides);
  for (int64_t i = 0, end = isMasked.size(); i < end; ++i, cursor.advance())
    if (isMasked[cursor.getOffset()].contains(0))
      isUsed[i / (queries * keys) * keys + i % keys] = true;
  spoil(dots[0].getRhs(), 1, isUsed, arguments);
  spoil(dots[1].getRhs(), 2, isUsed, arguments);
}
