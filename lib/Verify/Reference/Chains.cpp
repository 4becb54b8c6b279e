// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Through a dense matrix of depth K, the worst case of an error grows by about
// sqrt(K) while the values keep their size. After a few dots, the bounds would
// admit anything. So in a long chain each sum gets one weight near 1, which
// passes a value on, and small ones that still show if they are lost.

#include "Ops.h"
#include "SoftmaxForms.h"
#include "Uses.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::migraphx;
using namespace pumice::reference;

/// Shorter chains keep their dense weights.
static constexpr int64_t kLongChain = 4;
/// What the small weights of a whole chain may multiply an error by.
static constexpr double kGrowth = 8;

static void tameWeights(OpOperand &operand, int64_t links,
                        MutableArrayRef<NpyArray> arguments) {
  Trace trace = Trace(operand.get()).throughConverts();
  auto argument = dyn_cast<BlockArgument>(trace.getSource());
  if (!argument || !getShapedType(argument).isPacked())
    return;
  Format format = Format::of(argument);
  if (!format.isFloat || format.bits < 16)
    return;

  NpyArray &array = arguments[argument.getArgNumber()];
  NpyArray seeded = array;
  double largest = 0;
  for (size_t i = 0; i < seeded.size(); ++i)
    largest = std::max(largest, std::abs(seeded.get(i)));
  if (largest == 0)
    return;

  MIXRShapedType type = getShapedType(operand.get());
  int64_t axis = getContractedAxis(operand), depth = type.getDimSize(axis);
  int64_t across = 2 * type.getRank() - 3 - axis;
  // The mean magnitude of a seeded value is half the largest.
  double small = 2 * (std::pow(kGrowth, 1 / static_cast<double>(links)) - 1) /
                 static_cast<double>(depth);
  uint64_t turn = mix(argument.getArgNumber()) % depth;
  Cursor cursor(type.getShape(), type.getShape());
  for (int64_t i = 0, end = type.getNumElements(); i < end;
       ++i, cursor.advance()) {
    int64_t element = trace.locate(i);
    ArrayRef<int64_t> index = cursor.getIndex();
    double noise = seeded.get(element) / largest;
    // It is positive so that a series of relus does not end in zeros.
    bool isLarge = (index[axis] + index[across] + turn) % depth == 0;
    array.set(element, format.nearest(isLarge ? 1 + noise / 8 : noise * small));
  }
}

void reference::tameChains(func::FuncOp function,
                           MutableArrayRef<NpyArray> arguments) {
  // The most contractions on a path to each value, and on one from it.
  llvm::DenseMap<Value, int64_t> before, after;
  auto ops = function.front().without_terminator();
  for (Operation &op : ops) {
    int64_t most = 0;
    for (Value operand : op.getOperands())
      most = std::max(most, before.lookup(operand));
    before[op.getResult(0)] = most + op.hasTrait<Contraction>();
  }
  for (Operation &op : llvm::reverse(ops)) {
    int64_t rest = after.lookup(op.getResult(0));
    for (Value operand : op.getOperands())
      after[operand] =
          std::max(after.lookup(operand), rest + op.hasTrait<Contraction>());
    int64_t place = before.lookup(op.getResult(0));
    if (isa<DotOp>(op) && place > 1 && place + rest >= kLongChain)
      for (OpOperand &operand : op.getOpOperands())
        tameWeights(operand, place + rest, arguments);
  }
}
