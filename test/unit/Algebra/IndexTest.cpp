// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Index expressions and validities, against plain arithmetic at every point.

#include "Sample.h"
#include "pumice/Algebra/IndexMap.h"

#include <gtest/gtest.h>

#include <map>

using namespace llvm;
using namespace pumice;

static Point getExtents(Random &random) {
  return {random.between(1, 8), random.between(1, 6), random.between(1, 4)};
}

static std::vector<Point> getPoints(ArrayRef<int64_t> extents) {
  std::vector<Point> points;
  for (int64_t i = 0; i < extents[0]; ++i)
    for (int64_t j = 0; j < extents[1]; ++j)
      for (int64_t k = 0; k < extents[2]; ++k)
        points.push_back({i, j, k});
  return points;
}

TEST(IndexExpr, KeepsItsValueAndRange) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    Random random(seed);
    Point extents = getExtents(random);
    Sample sample = getSample(random, extents, 4);
    IndexRange range = sample.expr.getRange();
    for (const Point &at : getPoints(extents)) {
      int64_t value = sample.value(at);
      ASSERT_EQ(sample.expr.evaluate(at), value) << seed;
      ASSERT_TRUE(range.lo <= value && value <= range.hi) << seed;
    }
  }
}

TEST(IndexExpr, SubstitutionComposes) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    Random random(seed);
    Point outer = getExtents(random), inner = getExtents(random);
    Sample sample = getSample(random, outer, 3);
    SmallVector<IndexExpr> values;
    for (int64_t extent : outer)
      values.push_back(getSample(random, inner, 2).expr.mod(extent));
    IndexExpr composed = sample.expr.substitute(values);
    for (const Point &at : getPoints(inner))
      ASSERT_EQ(composed.evaluate(at),
                sample.value({values[0].evaluate(at), values[1].evaluate(at),
                              values[2].evaluate(at)}))
          << seed;
  }
}

TEST(IndexExpr, FlatteningAndItsInverseCancel) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    Random random(seed);
    Point shape = getExtents(random);
    SmallVector<IndexExpr> coordinates = getVariables(shape);
    ASSERT_TRUE(delinearize(linearize(coordinates, shape), shape) ==
                coordinates)
        << seed;
    IndexExpr flat = IndexExpr::variable(0, shape[0] * shape[1] * shape[2]);
    ASSERT_TRUE(linearize(delinearize(flat, shape), shape) == flat) << seed;
  }
}

/// As the K of a convolution has them when workgroups split it.
TEST(IndexExpr, DigitsJoinAfterAShiftThatOnlyTheLowestDivides) {
  SmallVector<IndexExpr> variables = getVariables({128, 5});
  IndexExpr k = variables[0] + variables[1] * 4480;
  EXPECT_TRUE(k.floorDiv(25) * 25 + k.floorDiv(5).mod(5) * 5 + k.mod(5) == k);
}

TEST(Validity, HoldsWhereItsBoundsDo) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    Random random(seed);
    Point extents = getExtents(random);
    Sample a = getSample(random, extents, 2);
    Sample b = random.below(2) ? a : getSample(random, extents, 1);
    int64_t lo = random.between(-8, 16), hi = lo + random.between(-1, 30);
    int64_t limit = random.between(1, 40);
    Validity validity = Validity(Bound(a.expr, lo, hi)) &
                        Validity(Bound::within(b.expr * -2 + 9, limit));
    for (const Point &at : getPoints(extents)) {
      int64_t first = a.value(at), second = b.value(at) * -2 + 9;
      bool holds = lo <= first && first <= hi && second >= 0 && second < limit;
      ASSERT_EQ(validity.evaluate(at), holds) << seed;
      ASSERT_FALSE(holds ? validity.isNever() : validity.isAlways()) << seed;
    }
  }
}

TEST(IndexExpr, TellsWhatItDependsOnAndIsAMultipleOf) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    Random random(seed);
    Point extents = getExtents(random);
    Sample sample = getSample(random, extents, 3);
    int64_t gcd = sample.expr.getCoefficientGcd();
    for (Point at : getPoints(extents)) {
      int64_t value = sample.value(at);
      int64_t varying = value - sample.expr.getConstant();
      ASSERT_EQ(gcd ? varying % gcd : varying, 0) << seed;
      for (auto [id, coordinate] : enumerate(at))
        if (!(sample.expr.getVariables() & variableBit(id)))
          coordinate = 0;
      ASSERT_EQ(sample.value(at), value) << seed;
    }
  }
}

TEST(Bound, OnOneVariableIsEqualExactlyIfItHoldsAtTheSamePoints) {
  std::map<uint32_t, Bound> known;
  IndexExpr x = IndexExpr::variable(0, 12);
  for (unsigned seed = 0; seed < 3000; ++seed) {
    Random random(seed);
    int64_t factor = random.pick({1, 2, 8, -1, -3});
    int64_t constant = random.between(-9, 9), divisor = random.pick({1, 2, 3});
    int64_t lo = random.between(-20, 20), hi = lo + random.between(-1, 30);
    uint32_t holds = 0;
    for (int64_t at = 0; at < 12; ++at) {
      int64_t value = at / divisor * factor + constant;
      holds |= uint32_t{lo <= value && value <= hi} << at;
    }
    Bound bound(x.floorDiv(divisor) * factor + constant, lo, hi);
    known.try_emplace(holds, bound);
    for (const auto &[otherHolds, other] : known)
      ASSERT_EQ(bound == other, holds == otherHolds) << seed;
  }
}

namespace {
struct Limits {
  Sample sample;
  int64_t lo, hi;
};
} // namespace

/// Three bounds, each on some of the variables, and their conjunction.
static std::pair<std::vector<Limits>, Validity>
getConjunction(Random &random, ArrayRef<int64_t> extents) {
  std::vector<Limits> all;
  Validity validity;
  for (int i = 0; i < 3; ++i) {
    Sample sample = getSample(random, extents, random.below(3));
    IndexRange range = sample.expr.getRange();
    int64_t slack = (range.hi - range.lo + 2) / 3;
    const Limits &limits =
        all.emplace_back(sample, range.lo + random.between(0, slack),
                         range.hi - random.between(0, slack));
    validity.add({sample.expr, limits.lo, limits.hi});
  }
  return {all, validity};
}

static bool holdAt(ArrayRef<Limits> all, const Point &at) {
  return all_of(all, [&](const Limits &limits) {
    int64_t value = limits.sample.value(at);
    return limits.lo <= value && value <= limits.hi;
  });
}

TEST(Validity, SubstitutionComposes) {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    Point outer = getExtents(random), inner = getExtents(random);
    auto [all, validity] = getConjunction(random, outer);
    SmallVector<IndexExpr> values;
    for (int64_t extent : outer)
      values.push_back(getSample(random, inner, 1).expr.mod(extent));
    Validity composed = validity.substitute(values);
    for (const Point &at : getPoints(inner))
      ASSERT_EQ(composed.evaluate(at),
                holdAt(all, {values[0].evaluate(at), values[1].evaluate(at),
                             values[2].evaluate(at)}))
          << seed;
  }
}

TEST(Validity, RestrictionLeavesAnIndependentRest) {
  unsigned numSplit = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    Point extents = getExtents(random);
    auto [all, validity] = getConjunction(random, extents);
    VariableSet chosen = variableBit(random.below(3));
    Validity part = validity.restrictTo(chosen);
    Validity rest = validity.filter(
        [&](const Bound &bound) { return !is_contained(part, bound); });
    ASSERT_EQ(rest.getVariables() & (chosen | part.getVariables()), 0U) << seed;
    for (const Point &at : getPoints(extents))
      ASSERT_EQ(part.evaluate(at) && rest.evaluate(at), holdAt(all, at))
          << seed;
    numSplit += !part.isAlways() && !rest.isAlways();
  }
  EXPECT_GT(numSplit, 20U);
}
