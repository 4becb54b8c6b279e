// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The layout algebra, against enumeration of all threads.

#include "Random.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace pumice;

TEST(Span, SolvesWhatSomeSubsetReaches) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Random random(seed);
    Bases vectors(random.below(7));
    for (Bits &vector : vectors)
      vector = random.below(64);
    std::set<Bits> reached;
    for (Bits subset = 0; subset < 1U << vectors.size(); ++subset)
      reached.insert(applyBases(vectors, subset));
    Span span(vectors);
    ASSERT_EQ(1U << span.getRank(), reached.size()) << seed;
    for (Bits vector = 0; vector < 64; ++vector) {
      std::optional<Bits> subset = span.solve(vector);
      ASSERT_TRUE(subset ? applyBases(vectors, *subset) == vector
                         : !reached.contains(vector))
          << seed;
    }
  }
}

TEST(LinearLayout, HoldsEachElementOnceBesidesItsCopies) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Random random(seed);
    TileShape shape = random.getShape();
    LinearLayout layout = random.getLayout(shape, 3, 1, 2);
    std::vector<int> counts(shape.getNumElements());
    for (unsigned thread = 0; thread < 16; ++thread) {
      for (unsigned reg = 0; reg < layout.getNumRegisters(); ++reg) {
        int64_t element = getHeld(layout, thread, reg);
        ASSERT_EQ(layout.getRegister(element), reg) << seed;
        ASSERT_EQ(shape.getElement(shape.getCoordinates(element)), element);
        counts.at(element) += !(thread & layout.getReplicatedThreadBits());
      }
    }
    ASSERT_EQ(count(counts, 1), shape.getNumElements()) << seed;
  }
}

TEST(LinearLayout, BroadcastMovesNoData) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Random random(seed);
    TileShape narrow = random.getShape();
    int64_t rows = narrow.getExtents()[0], columns = narrow.getExtents()[1];
    int64_t rowRun = rows == 1 ? 12 : random.pick({1, 4});
    int64_t columnRun = random.pick({1, 2});
    TileShape wide({rows * rowRun, columns * columnRun});
    LinearLayout source = random.getLayout(narrow, 3, 1, 2);
    LinearLayout result = source.adaptTo(wide);
    ASSERT_TRUE(result.adaptTo(narrow) == source) << seed;
    for (unsigned thread = 0; thread < 16; ++thread) {
      std::set<int64_t> held = getAllHeld(source, thread, 1);
      for (int64_t element : getAllHeld(result, thread, 1)) {
        SmallVector<int64_t> at = wide.getCoordinates(element);
        ASSERT_TRUE(held.contains(
            narrow.getElement({at[0] / rowRun, at[1] / columnRun})))
            << seed;
      }
    }
  }
}

TEST(LinearLayout, ReductionLeavesEachResultWhereItsTermsWere) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Random random(seed);
    TileShape wide = random.getShape();
    SmallVector<int64_t> extents(wide.getExtents());
    unsigned dim = random.below(2);
    extents[dim] = 1;
    TileShape narrow(extents);
    LinearLayout source = random.getLayout(wide, 3, 1, 2);
    LinearLayout result = source.adaptTo(narrow);
    for (unsigned thread = 0; thread < 16; ++thread) {
      std::set<int64_t> expected;
      for (int64_t element : getAllHeld(source, thread, 1)) {
        SmallVector<int64_t> at = wide.getCoordinates(element);
        at[dim] = 0;
        expected.insert(narrow.getElement(at));
      }
      ASSERT_EQ(getAllHeld(result, thread, 1), expected) << seed;
    }
  }
}

TEST(LinearLayout, KnowsWhichThreadsHoldCopies) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Random random(seed);
    LinearLayout layout = random.getLayout(random.getShape(), 3, 1, 2);
    for (unsigned thread = 0; thread < 16; ++thread)
      ASSERT_EQ(getAllHeld(layout, thread, 1) == getAllHeld(layout, 0, 1),
                !(thread & ~layout.getReplicatedThreadBits()))
          << seed;
  }
}
