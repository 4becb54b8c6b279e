// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Support/Formula.h"

#include "pumice/Support/Error.h"
#include "gtest/gtest.h"

using namespace pumice;

static llvm::Expected<Formula> parse(llvm::StringRef text) {
  return Formula::parse(text, {"m", "maximum"});
}

static std::optional<int64_t> evaluate(llvm::StringRef text) {
  return llvm::cantFail(parse(text)).evaluate({7, 100});
}

TEST(Formula, MeansWhatItDoesInPython) {
  EXPECT_EQ(evaluate("2 + 3 * m"), 23);
  EXPECT_EQ(evaluate("maximum - m - 3"), 90);
  EXPECT_EQ(evaluate("maximum // m * m"), 98);
  EXPECT_EQ(evaluate("(m - 10) // 2"), -2);
  EXPECT_EQ(evaluate("(m - 10) % 5"), 2);
  EXPECT_EQ(evaluate("m // (0 - 2)"), -4);
  EXPECT_EQ(evaluate("m % (0 - 2)"), -1);
  EXPECT_EQ(evaluate("(0 - m) % (0 - 4)"), -3);
  EXPECT_EQ(evaluate("(0 - 9223372036854775807 - 1) % (0 - 1)"), 0);
  EXPECT_EQ(evaluate("min(maximum, max(m,9)*20)"), 100);
}

TEST(Formula, HasNoValueWhereItOverflowsOrDividesByZero) {
  EXPECT_FALSE(evaluate("m * 4611686018427387904"));
  EXPECT_FALSE(evaluate("9223372036854775807 + m"));
  EXPECT_FALSE(evaluate("(0 - 9223372036854775807 - 1) // (0 - 1)"));
  EXPECT_FALSE(evaluate("1 // (m - 7)"));
  EXPECT_FALSE(evaluate("1 % (m - 7)"));
}

TEST(Formula, KnowsItsSizes) {
  Formula formula = llvm::cantFail(parse("maximum + 0"));
  EXPECT_FALSE(formula.uses(0));
  EXPECT_TRUE(formula.uses(1));
}

TEST(Formula, NamesThePlaceOfAFault) {
  for (auto [text, message] : {std::pair("m + n", "sizes, at character 5"),
                               {"m / 2", "an operator at character 3"},
                               {"min(m)", "',' at character 6"},
                               {"(m", "')' at character 3"},
                               {"99999999999999999999", "at character 1"},
                               {"", "at character 1"}}) {
    FailureInfo info = takeFailure(parse(text).takeError());
    EXPECT_EQ(info.kind, FailureKind::Invalid);
    EXPECT_TRUE(llvm::StringRef(info.text).contains(message)) << info.text;
  }
}

TEST(Formula, NestsAsDeeplyAsItsTextIsLong) {
  std::string open(1 << 20, '('), close(open.size(), ')');
  EXPECT_EQ(evaluate(open + "m" + close + " * 2"), 14);
}
