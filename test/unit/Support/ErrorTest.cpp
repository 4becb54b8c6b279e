// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Support/Error.h"

#include "gtest/gtest.h"

using namespace pumice;

TEST(Error, PlaceKeepsTheKind) {
  FailureInfo info = takeFailure(withPlace("a.json", unsupported("too big")));
  EXPECT_EQ(info.kind, FailureKind::Unsupported);
  EXPECT_EQ(info.text, "a.json: too big");
}

TEST(Error, ForeignErrorsAreInvalid) {
  FailureInfo info = takeFailure(llvm::createStringError("no such file"));
  EXPECT_EQ(info.kind, FailureKind::Invalid);
  EXPECT_EQ(info.text, "no such file");
}
