// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A thread's accesses, against the index map at every register of every thread.

#include "Sample.h"
#include "pumice/Algebra/LdsMap.h"
#include "llvm/ADT/Sequence.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace pumice;

/// A tile of two dimensions and one symbol, whose rows are often contiguous.
static IndexMap getMap(Random &random) {
  Point extents = {random.pick({1, 4, 6, 8}), random.pick({8, 12, 16}), 3};
  IndexMap map{extents,
               2,
               getSample(random, extents, 2).expr * random.pick({0, 1, 2, 16}) +
                   IndexExpr::variable(1, extents[1]),
               {}};
  for (unsigned count = random.below(3); count > 0; --count)
    map.validity.add(Bound::within(getSample(random, extents, 1).expr, 40));
  return map;
}

static Point getCoordinates(const LinearLayout &layout, unsigned thread,
                            unsigned reg, int64_t symbol) {
  Point at = layout.shape.getCoordinates(getHeld(layout, thread, reg));
  at.push_back(symbol);
  return at;
}

TEST(ThreadMap, VectorsReachWhatTheMapSaysAndNoMore) {
  unsigned numWide = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    IndexMap map = getMap(random);
    LinearLayout layout = random.getLayout(map.getShape(), 2, 1, 1);
    unsigned maxSize = random.pick({2, 4, 8}), align = random.pick({1, 2, 8});
    ThreadMap own(map, layout);
    std::vector<ThreadMap::Vector> vectors = own.getVectors(maxSize, align);
    numWide += any_of(vectors, [](auto &vector) { return vector.size > 1; });

    for (unsigned thread = 0; thread < 8; ++thread) {
      Point point = own.getPoint(thread);
      point[2] = random.below(3);
      std::vector<std::optional<int64_t>> reached(layout.getNumRegisters());
      for (const auto &[first, size, registers] : vectors) {
        if (!own.validities[first.validity].evaluate(point))
          continue;
        int64_t start = own.bases[first.base].evaluate(point) + first.constant;
        ASSERT_TRUE(isPowerOf2_32(size) && size <= maxSize) << seed;
        ASSERT_EQ(start % std::min(size, align), 0) << seed;
        std::set<unsigned> slots;
        for (auto [reg, slot] : registers) {
          ASSERT_FALSE(reached[reg]) << seed;
          reached[reg] = start + slot;
          slots.insert(slot);
        }
        // An element that no register asks for may lie outside the tensor.
        ASSERT_TRUE(equal(slots, seq(size))) << seed;
      }
      for (unsigned reg = 0; reg < reached.size(); ++reg) {
        Point at = getCoordinates(layout, thread, reg, point[2]);
        ASSERT_TRUE(map.validity.evaluate(at)
                        ? reached[reg] == map.index.evaluate(at)
                        : !reached[reg])
            << seed;
      }
    }
  }
  EXPECT_GT(numWide, 100U);
}

/// Whether, in every thread and tile, each run of `size` columns from a
/// multiple of `size` on is held whole, is contiguous, and is valid or not as
/// one.
static bool allowsVectors(const IndexMap &map, const LinearLayout &layout,
                          int64_t size) {
  for (unsigned thread = 0; thread < 8; ++thread) {
    std::set<int64_t> held = getAllHeld(layout, thread, 1);
    for (int64_t symbol = 0; symbol < map.extents[2]; ++symbol) {
      for (unsigned reg = 0; reg < layout.getNumRegisters(); ++reg) {
        Point at = getCoordinates(layout, thread, reg, symbol), first = at;
        Point last = at;
        first[1] -= at[1] % size;
        last[1] = first[1] + size - 1;
        if (!held.contains(layout.shape.getElement({at[0], first[1]})) ||
            !held.contains(layout.shape.getElement({at[0], last[1]})) ||
            map.index.evaluate(at) - map.index.evaluate(first) !=
                at[1] % size ||
            map.validity.evaluate(at) != map.validity.evaluate(first))
          return false;
      }
    }
  }
  return true;
}

TEST(ThreadMap, VectorsAreAsWideAsARaggedOrGappedTensorAllows) {
  unsigned numNarrowed = 0, numFull = 0;
  for (unsigned seed = 0; seed < 500; ++seed) {
    Random random(seed);
    // Columns come in groups with gaps between, and end within the last tile.
    Point extents = {4, 16, 4};
    SmallVector<IndexExpr> at = getVariables(extents);
    IndexExpr column = at[2] * 16 + at[1];
    int64_t group = random.pick({2, 4, 6, 8, 12, 64});
    IndexMap map{extents, 2,
                 at[0] * 1001 + column.floorDiv(group) * (group + 3) +
                     column.mod(group),
                 Bound::within(column, 48 + random.pick({1, 2, 4, 8, 12, 16}))};
    Bases threads = splitBits(63 << random.below(4) & 63);
    random.shuffle(threads);
    LinearLayout layout = LinearLayout::deal(map.getShape(), threads, 2, 1);

    int64_t possible = 8;
    while (!allowsVectors(map, layout, possible))
      possible /= 2;
    for (const ThreadMap::Vector &vector :
         ThreadMap(map, layout).getVectors(8, 1))
      ASSERT_GE(vector.size, possible) << seed;
    numNarrowed += possible == 2 || possible == 4;
    numFull += possible == 8;
  }
  EXPECT_GT(numNarrowed, 50U);
  EXPECT_GT(numFull, 5U);
}

TEST(LdsMap, VectorsReachTheSwizzledElements) {
  unsigned numWide = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    // A window at some offset into a buffer with padded or whole rows.
    Point extents = {random.pick({4, 6, 8}), random.pick({8, 12, 16}), 3};
    SmallVector<IndexExpr> at = getVariables(extents);
    IndexMap map{extents,
                 2,
                 at[0] * random.pick({16, 18, 32}) + at[1] +
                     at[2] * random.pick({0, 1, 16}) +
                     random.pick({0, 0, 4, 7}),
                 {}};
    // XORing lower bits into each basis keeps the map invertible.
    Bases swizzle = splitBits(255);
    Bits kept = (1U << random.below(4)) - 1;
    for (Bits &basis : swizzle)
      basis ^= random.below(basis) & ~kept;
    LinearLayout layout = random.getLayout(map.getShape(), 2, 1, 1);
    ThreadMap own(map, layout);
    LdsMap lds(own, swizzle, kept + 1);

    for (unsigned thread = 0; thread < 8; ++thread) {
      Point point = own.getPoint(thread);
      point[2] = random.below(3);
      unsigned numReached = 0;
      for (const auto &[first, size, registers] : lds.vectors) {
        const LdsMap::Base &base = lds.bases[first.base];
        Bits offset = lds.apply(base.index.evaluate(point));
        if (base.threadBases)
          ASSERT_EQ(applyBases(*base.threadBases, thread), offset) << seed;
        int64_t start = (offset ^ base.flipped) + first.constant;
        ASSERT_EQ(start % size, 0) << seed;
        numWide += size > 1;
        for (auto [reg, slot] : registers) {
          Bits index =
              map.index.evaluate(getCoordinates(layout, thread, reg, point[2]));
          ASSERT_EQ(start + slot,
                    applyBases(swizzle, index & 255) | (index & ~255U))
              << seed;
          ++numReached;
        }
      }
      ASSERT_EQ(numReached, layout.getNumRegisters()) << seed;
    }
  }
  EXPECT_GT(numWide, 100U);
}
