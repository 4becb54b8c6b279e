// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Expressions with sizes, against plain arithmetic. An expression evaluates at
// the typical values of its sizes, and no rule may depend on those, so each
// seed tries others.

#include "pumice/Algebra/Size.h"
#include "Sample.h"
#include "pumice/Algebra/IndexMap.h"
#include "pumice/Support/Formula.h"
#include "llvm/ADT/Sequence.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace pumice;

static Length give(const char *name, int64_t value, int64_t divisor = 1,
                   int64_t max = 12) {
  return getLength(Size::give(name, max, value, divisor));
}

namespace {
/// A tensor of `h` by `w`, and lengths that follow from those.
struct Image {
  explicit Image(Random &random)
      : h(give("h", random.between(1, 6))),
        w(give("w", 2 * random.between(1, 4), 2)) {}

  Length pick(Random &random) const {
    std::array lengths = {h,
                          w,
                          h * w,
                          w * 3,
                          h.ceilDiv(2),
                          Length(2),
                          Length(4),
                          Length::of(IndexExpr(h) + w)};
    return lengths[random.below(lengths.size())];
  }

  /// It is never negative.
  Sample getSample(Random &random, int depth) const {
    if (depth == 0) {
      unsigned id = random.below(2);
      int64_t constant = random.pick({0, 0, 1, 4});
      return {IndexExpr::variable(id, id ? w : h) + constant,
              [=](const Point &at) { return at[id] + constant; }};
    }
    Sample a = getSample(random, depth - 1), b = getSample(random, depth - 1);
    Length length = pick(random);
    int64_t c = length.getTypical();
    switch (random.below(4)) {
    case 0:
      return {a.expr.floorDiv(length),
              [=](const Point &at) { return a.value(at) / c; }};
    case 1:
      return {a.expr.mod(length),
              [=](const Point &at) { return a.value(at) % c; }};
    default:
      return {a.expr * length + b.expr,
              [=](const Point &at) { return a.value(at) * c + b.value(at); }};
    }
  }

  std::vector<Point> getPoints() const {
    std::vector<Point> points;
    for (int64_t y : seq(h.getTypical()))
      for (int64_t x : seq(w.getTypical()))
        points.push_back({y, x});
    return points;
  }

  Length h, w;
};
} // namespace

TEST(Sizes, ExpressionsKeepTheirValuesAndLimits) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    Random random(seed);
    Image image(random);
    Sample sample = image.getSample(random, 3);
    IndexRange loose = sample.expr.getRange();
    IndexRange tight = sample.expr.getTightRange();
    int64_t greatest = sample.expr.getGreatest().evaluate({});
    for (const Point &at : image.getPoints()) {
      int64_t value = sample.value(at);
      ASSERT_EQ(sample.expr.evaluate(at), value) << seed;
      ASSERT_TRUE(loose.lo <= value && value <= loose.hi) << seed;
      ASSERT_TRUE(tight.lo <= value && value <= tight.hi) << seed;
      ASSERT_LE(value, greatest) << seed;
    }
  }
}

TEST(Sizes, ValiditiesHoldWhereTheirBoundsDo) {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    Image image(random);
    Sample sample = image.getSample(random, 2);
    Length extent = image.pick(random);
    int64_t shift = random.between(-4, 2);
    Validity validity = Validity::within(sample.expr + shift, extent);
    for (const Point &at : image.getPoints()) {
      int64_t value = sample.value(at) + shift;
      ASSERT_EQ(validity.evaluate(at),
                0 <= value && value < extent.getTypical())
          << seed;
    }
  }
}

TEST(Sizes, FlatteningAndItsInverseCancel) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Random random(seed);
    Image image(random);
    Lengths shape = {image.pick(random), image.pick(random),
                     image.pick(random)};
    SmallVector<IndexExpr> coordinates = getVariables(shape);
    ASSERT_TRUE(delinearize(linearize(coordinates, shape), shape) ==
                coordinates)
        << seed;
    IndexExpr flat = IndexExpr::variable(0, shape.getProduct());
    ASSERT_TRUE(linearize(delinearize(flat, shape), shape) == flat) << seed;
  }
}

TEST(Sizes, AVariableNeedsNoMaskAgainstItsOwnExtent) {
  Length n = give("n", 5), other = give("other", 5);
  EXPECT_TRUE(Validity::within(IndexExpr::variable(0, n), n).isAlways());
  EXPECT_FALSE(Validity::within(IndexExpr::variable(0, n), other).isAlways());
}

TEST(Sizes, ALengthDividesOnlyWhatItDoesAtEverySize) {
  Length h = give("h", 8), w = give("w", 8, 4);
  EXPECT_EQ((h * w).divide(h * 2), w.divide(2));
  EXPECT_TRUE(w.divide(4));
  EXPECT_FALSE(w.divide(8));
  EXPECT_FALSE(h.divide(2));
  EXPECT_FALSE(h.divide(w));
}

TEST(Sizes, AFormulaHoldsAtOtherValuesThanTheTypicalOnes) {
  Length h = give("h", 8), w = give("w", 8, 4);
  IndexExpr expr = IndexExpr(Length::clamp(IndexExpr(h) - 3, 0) * w) +
                   (IndexExpr(h) - 2).floorDiv(3) + IndexExpr(w).mod(8);
  Formula formula = cantFail(Formula::parse(toFormula(expr), {"h", "w"}));
  for (int64_t y = 0; y <= 12; ++y)
    for (int64_t x = 0; x <= 12; x += 4)
      EXPECT_EQ(formula.evaluate({y, x}), std::max<int64_t>(y - 3, 0) * x +
                                              divideFloorSigned(y - 2, 3) +
                                              x % 8);
}
