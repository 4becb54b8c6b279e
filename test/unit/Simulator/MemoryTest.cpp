// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Memory.h"

#include "gtest/gtest.h"

#include <set>

using namespace pumice::sim;

TEST(ElementMask, AgreesWithEnumeration) {
  // These strides make dense, gapped, broadcast and interleaved tensors.
  for (int64_t outer = 0; outer < 14; ++outer)
    for (int64_t inner = 0; inner < 6; ++inner) {
      std::set<int64_t> bytes;
      for (int64_t i = 0; i < 3; ++i)
        for (int64_t j = 0; j < 4; ++j)
          bytes.insert(
              {2 * (i * outer + j * inner), 2 * (i * outer + j * inner) + 1});
      ElementMask mask({2, {3, 4}, {outer, inner}});
      for (int64_t at = 0; at < 90; ++at) {
        EXPECT_EQ(mask.covers(at, 1), bytes.contains(at));
        EXPECT_EQ(mask.covers(at, 3), bytes.contains(at) &&
                                          bytes.contains(at + 1) &&
                                          bytes.contains(at + 2));
      }
    }
}
