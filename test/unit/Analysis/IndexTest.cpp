// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Index expressions, bounds and thread maps, against plain arithmetic at every
// point.

#include "Random.h"
#include "pumice/Analysis/ThreadMap.h"
#include "llvm/Support/MathExtras.h"

#include <gtest/gtest.h>

#include <functional>

using namespace llvm;
using namespace pumice;

namespace {
using Point = SmallVector<int64_t>;

/// An expression, and the same one computed with no simplification.
struct Sample {
  IndexExpr expr;
  std::function<int64_t(const Point &)> value;
};
} // namespace

static Sample getSample(Random &random, ArrayRef<int64_t> extents, int depth) {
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
    return {a.expr.floorDiv(c),
            [=](const Point &at) { return divideFloorSigned(a.value(at), c); }};
  case 1:
    return {a.expr.mod(c),
            [=](const Point &at) { return mod(a.value(at), c); }};
  default:
    Sample b = getSample(random, extents, depth - 1);
    return {a.expr * c + b.expr,
            [=](const Point &at) { return a.value(at) * c + b.value(at); }};
  }
}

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

TEST(ThreadMap, VectorsReachWhatTheMapSays) {
  unsigned numWide = 0;
  for (unsigned seed = 0; seed < 500; ++seed) {
    Random random(seed);
    Point extents = {random.pick({1, 4, 6, 8}), random.pick({8, 12, 16})};
    IndexMap map{extents, 2,
                 getSample(random, extents, 2).expr * random.pick({0, 1, 16}) +
                     IndexExpr::variable(1, extents[1]),
                 Bound::within(getSample(random, extents, 1).expr, 40)};
    LinearLayout layout = random.getLayout(TileShape(extents), 2, 1, 1);
    ThreadMap own(map, layout);
    std::vector<ThreadMap::Vector> vectors = own.getVectors(4, 1);
    numWide += any_of(vectors, [](auto &vector) { return vector.size > 1; });

    for (unsigned thread = 0; thread < 8; ++thread) {
      Point point = own.getPoint(thread);
      std::vector<std::optional<int64_t>> reached(layout.getNumRegisters());
      for (const auto &[first, size, registers] : vectors)
        if (own.validities[first.validity].evaluate(point))
          for (auto [reg, slot] : registers)
            reached[reg] =
                own.bases[first.base].evaluate(point) + first.constant + slot;
      for (unsigned reg = 0; reg < reached.size(); ++reg) {
        Point at = layout.shape.getCoordinates(getHeld(layout, thread, reg));
        ASSERT_TRUE(map.validity.evaluate(at)
                        ? reached[reg] == map.index.evaluate(at)
                        : !reached[reg])
            << seed;
      }
    }
  }
  EXPECT_GT(numWide, 50U);
}
