// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The layout algebra and swizzles, against enumeration of all threads.

#include "Random.h"
#include "pumice/Analysis/LayoutConversion.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

using namespace llvm;
using namespace pumice;

static TileShape getShape(Random &random) {
  return {{random.pick({1, 2, 6, 8}), random.pick({4, 12, 16})}};
}

/// What `count` threads from `first` on hold between them.
static std::set<int64_t> getAllHeld(const LinearLayout &layout, unsigned first,
                                    unsigned count) {
  std::set<int64_t> held;
  for (unsigned thread = first; thread < first + count; ++thread)
    for (unsigned reg = 0; reg < layout.getNumRegisters(); ++reg)
      held.insert(getHeld(layout, thread, reg));
  return held;
}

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
    TileShape shape = getShape(random);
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
    TileShape narrow = getShape(random);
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

TEST(Conversion, StaysWithinWavesWheneverItCan) {
  unsigned numWithin = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    TileShape shape = getShape(random);
    LinearLayout from = random.getLayout(shape, 3, 1, 2);
    LinearLayout to = random.getLayout(shape, 3, 1, 2);
    bool hasAll = true;
    for (unsigned first : {0, 8}) {
      std::set<int64_t> held = getAllHeld(from, first, 8);
      for (int64_t element : getAllHeld(to, first, 8))
        hasAll &= held.contains(element);
    }
    bool isPlanned = planLaneConversion(from, to, 32).has_value();
    numWithin += isPlanned;
    // Where waves hold copies, a plan is made only for bits from registers.
    if (from.waves[0] || isPlanned)
      ASSERT_EQ(isPlanned, hasAll) << seed;
    ASSERT_TRUE(hasAll ||
                planConversion(from, to, 32).kind == ConversionPlan::Kind::Lds)
        << seed;
  }
  EXPECT_GT(numWithin, 100U);
}

/// Whether two lanes of one phase need different dwords of one bank.
static bool hasConflict(const LinearLayout &layout, ArrayRef<Bits> swizzle,
                        unsigned elementBytes, unsigned accessBytes,
                        bool isWrite, const Target &target) {
  SmallVector<unsigned> group = target.getLdsLaneGroup(accessBytes, isWrite);
  std::map<unsigned, unsigned> dwordInBank;
  for (Bits member = 0; member < 1U << group.size(); ++member) {
    Bits position = applyBases(layout.lanes, applyBases(group, member));
    unsigned start = applyBases(swizzle, position) * elementBytes;
    for (unsigned byte = start; byte < start + accessBytes; ++byte)
      if (dwordInBank.emplace(byte / 4 % target.family.ldsBanks, byte / 4)
              .first->second != byte / 4)
        return true;
  }
  return false;
}

TEST(Swizzle, KeepsVectorsAndAvoidsConflicts) {
  unsigned numNeeded = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    const Target &target = getTargets()[random.below(getTargets().size())];
    unsigned elementBytes = random.pick({1, 2, 4});
    unsigned accessBytes = random.pick({4, 8, 16});
    TileShape shape({64, 128});
    Bases rest = splitBits(shape.getAllBits());
    Bases vector(rest.begin(),
                 rest.begin() + Log2_32(accessBytes / elementBytes));
    rest.erase(rest.begin(), rest.begin() + vector.size());
    auto getSide = [&] {
      random.shuffle(rest);
      return LinearLayout::deal(shape, rest, target.getLaneBits(), 2, vector);
    };
    LinearLayout writer = getSide(), reader = getSide();

    Bases swizzle =
        chooseSwizzle(writer, reader, vector, 0, elementBytes * 8, target);
    ASSERT_EQ(Span(swizzle).getRank(), shape.getNumBits()) << seed;
    ASSERT_EQ(getSupport(swizzle), shape.getAllBits()) << seed;
    for (Bits bit : vector)
      ASSERT_EQ(applyBases(swizzle, bit), bit) << seed;
    auto conflicts = [&](ArrayRef<Bits> order) {
      return hasConflict(writer, order, elementBytes, accessBytes, true,
                         target) ||
             hasConflict(reader, order, elementBytes, accessBytes, false,
                         target);
    };
    ASSERT_FALSE(conflicts(swizzle)) << seed;
    numNeeded += conflicts(splitBits(shape.getAllBits()));
  }
  EXPECT_GT(numNeeded, 500U);
}
