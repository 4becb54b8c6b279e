// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Ops.h"

using namespace mlir;
using namespace pumice;
using namespace pumice::migraphx;
using namespace pumice::reference;

namespace {
struct Sum {
  Interval total = {0, 0};
  /// The finite terms of each sign. No partial sum, in any order, passes both.
  double positive = 0, negative = 0;

  void add(const Interval &term) {
    total = total + term;
    if (std::isfinite(term.hi))
      positive += std::max(term.hi, 0.0);
    if (std::isfinite(term.lo))
      negative += std::max(-term.lo, 0.0);
  }

  /// Allows two roundings more than the additions need, since a kernel may
  /// move a constant factor across the sum.
  Interval get(const Format &format, int64_t count) const {
    if (!format.isFloat)
      return total;
    double largest = std::max(positive, negative);
    if (largest > format.getWorking().highest)
      return Interval::anything();
    return total.widen(0, getSumError(format, count + 2, largest));
  }
};
} // namespace

Tensor reference::evaluateReduction(Operation *op, const Tensor &input) {
  Format format = Format::of(op->getResult(0));
  Tensor result = Tensor::allocate(getShapedType(op->getResult(0)).getShape());
  SmallVector<int64_t> targets = result.strides;
  for (auto [stride, length] : llvm::zip_equal(targets, result.shape))
    if (length == 1)
      stride = 0;
  auto forEachElement = [&](auto visit) {
    Cursor from(input.shape, input.strides), to(input.shape, targets);
    for (int64_t left = input.size(); left > 0; --left) {
      visit(to.getOffset(), input[from.getOffset()]);
      from.advance();
      to.advance();
    }
  };

  if (isa<ReduceMaxOp>(op)) {
    std::fill_n(result.data.get(), result.size(), Interval::point(-kInfinity));
    forEachElement([&](int64_t i, const Interval &element) {
      result[i] = maximum(result[i], element);
    });
    return result;
  }

  std::vector<Sum> sums(result.size());
  forEachElement([&](int64_t i, const Interval &term) { sums[i].add(term); });
  int64_t count = input.size() / result.size();
  for (int64_t i = 0, end = result.size(); i < end; ++i) {
    Interval sum = sums[i].get(format, count);
    if (isa<ReduceSumOp>(op)) {
      result[i] = format.finish(sum);
      continue;
    }
    Interval mean = sum / Interval::point(static_cast<double>(count));
    result[i] =
        format.isFloat ? format.approximate(mean, 4) : format.round(mean);
  }
  return result;
}
