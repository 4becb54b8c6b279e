// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Random index expressions whose values are known without the algebra.

#ifndef PUMICE_TEST_UNIT_ANALYSIS_SAMPLE_H
#define PUMICE_TEST_UNIT_ANALYSIS_SAMPLE_H

#include "Random.h"
#include "pumice/Algebra/IndexExpr.h"
#include "llvm/Support/MathExtras.h"

#include <functional>

namespace pumice {

using Point = llvm::SmallVector<int64_t>;

/// An expression, and the same one computed with no simplification.
struct Sample {
  IndexExpr expr;
  std::function<int64_t(const Point &)> value;
};

inline Sample getSample(Random &random, llvm::ArrayRef<int64_t> extents,
                        int depth) {
  if (depth == 0) {
    unsigned id = random.below(extents.size());
    int64_t factor = random.pick({1, 1, 2, 3, 4, 8, -1});
    int64_t constant = random.pick({0, 0, 1, -3, 8});
    return {IndexExpr::variable(id, extents[id]) * factor + constant,
            [=](const Point &at) { return at[id] * factor + constant; }};
  }
  Sample a = getSample(random, extents, depth - 1);
  int64_t c = random.pick({2, 3, 4, 6, 8, 16});
  switch (random.below(4)) {
  case 0:
    return {a.expr.floorDiv(c), [=](const Point &at) {
              return llvm::divideFloorSigned(a.value(at), c);
            }};
  case 1:
    return {a.expr.mod(c),
            [=](const Point &at) { return llvm::mod(a.value(at), c); }};
  default:
    Sample b = getSample(random, extents, depth - 1);
    return {a.expr * c + b.expr,
            [=](const Point &at) { return a.value(at) * c + b.value(at); }};
  }
}

} // namespace pumice

#endif // PUMICE_TEST_UNIT_ANALYSIS_SAMPLE_H
