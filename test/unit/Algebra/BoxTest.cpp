// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Boxes, against a copy engine as the PTX ISA describes it.

#include "Random.h"

#include "pumice/Algebra/Box.h"
#include "pumice/Algebra/Panels.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"

#include <gtest/gtest.h>

#include <map>

using namespace llvm;
using namespace pumice;

static constexpr int64_t kBytes = 2, kZero = -1;

/// For each place in LDS, the index of the element that lands there.
using Contents = std::map<int64_t, int64_t>;

static Contents runCopies(const Box &box, ArrayRef<int64_t> variables) {
  Contents contents;
  auto sizes = map_to_vector(box.sides, std::mem_fn(&Box::Side::size));
  for (const Box::Piece &piece : box.pieces) {
    for (int64_t number : seq(product_of(sizes))) {
      int64_t index = box.base, rest = number;
      bool isInside = box.validity.evaluate(variables);
      for (auto [side, shift] : zip(box.sides, piece.shifts)) {
        int64_t at = side.origin.evaluate(variables) + shift + rest % side.size;
        rest /= side.size;
        isInside &= at >= 0 && at < side.extent.getFactor();
        index += at * side.stride.getFactor();
      }
      int64_t byte = piece.offset + number * kBytes;
      byte ^= (byte / 128 % (sizes[0] * kBytes / 16)) * 16;
      contents[byte / kBytes] = isInside ? index : kZero;
    }
  }
  return contents;
}

static Contents store(const IndexMap &map, ArrayRef<Bits> swizzle,
                      ArrayRef<int64_t> variables) {
  TileShape shape(map.getShape());
  Contents contents;
  for (int64_t element : seq(shape.getNumElements())) {
    SmallVector<int64_t> point = shape.getCoordinates(element);
    append_range(point, variables.drop_front(map.numDims));
    Bits low = element & shape.getAllBits();
    contents[element - low + applyBases(swizzle, low)] =
        map.validity.evaluate(point) ? map.index.evaluate(point) : kZero;
  }
  return contents;
}

/// Panels whose rows run along the last dimension.
static Bases getSwizzle(const IndexMap &map, int64_t rowBytes) {
  TileShape shape(map.getShape());
  Bases order = splitBits(shape.getMask(1));
  Bases rows = splitBits(shape.getMask(0));
  order.insert(order.begin() + Log2_64(rowBytes / kBytes), rows.begin(),
               rows.end());
  return Panels::getSwizzle(order, rowBytes, 8 * kBytes);
}

/// Pixels by channels, of a padded image in NHWC. The symbols are the tile of
/// a row, the row, the tile of the channels and a tap along each side.
static IndexMap getWindow(int64_t pixels, int64_t k, int64_t width,
                          int64_t channels, int64_t padding) {
  constexpr int64_t kHeight = 3;
  int64_t taps = 2 * padding + 1;
  IndexMap map{{pixels, k, divideCeilSigned(width, pixels), kHeight,
                divideCeilSigned(channels, k), taps, taps},
               2,
               0,
               {}};
  SmallVector<IndexExpr> v = getVariables(map.extents);
  IndexExpr x = v[0] + v[2] * pixels + v[6] - padding;
  IndexExpr y = v[3] + v[5] - padding, channel = v[1] + v[4] * k;
  map.index = (y * width + x) * channels + channel;
  map.validity = Validity(Bound::within(x, width)) & Bound::within(y, kHeight) &
                 Bound::within(channel, channels);
  return map;
}

TEST(Box, CopiesWhatAStoreWouldWrite) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    Random random(seed);
    int64_t rowBytes = 32 << random.below(3);
    IndexMap map = getWindow(
        8 * random.between(1, 6), rowBytes / kBytes << random.below(2),
        random.between(1, 60), 8 * random.between(1, 20), random.below(2));
    Bases swizzle = getSwizzle(map, rowBytes);
    std::optional<Box> box = Box::match(map, swizzle, 8 * kBytes);
    ASSERT_TRUE(box) << seed;
    ASSERT_GE(box->base, 0) << seed;
    for (int trial = 0; trial < 4; ++trial) {
      auto variables = map_to_vector(map.extents, [&](int64_t extent) {
        return random.between(0, extent - 1);
      });
      ASSERT_EQ(runCopies(*box, variables), store(map, swizzle, variables))
          << seed;
    }
  }
}

TEST(Box, NeedsAlignedRowsAndStraightEdges) {
  IndexMap map = getWindow(16, 64, 40, 64, 1);
  Bases swizzle = getSwizzle(map, 128);
  auto isBox = [&](const IndexMap &map) {
    return Box::match(map, swizzle, 8 * kBytes).has_value();
  };
  EXPECT_TRUE(isBox(map));
  EXPECT_FALSE(isBox(getWindow(16, 64, 40, 68, 1)));

  SmallVector<IndexExpr> v = getVariables(map.extents);
  IndexMap diagonal = map, wrapped = map, beforeStart = map;
  diagonal.validity.add(Bound::notNegative(v[1] - v[0]));
  wrapped.index = wrapped.index + v[0].floorDiv(5) * 64;
  beforeStart.index = beforeStart.index - 64;
  EXPECT_FALSE(isBox(diagonal));
  EXPECT_FALSE(isBox(wrapped));
  EXPECT_FALSE(isBox(beforeStart));
}
