// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An integer expression in named sizes, as a launch file has them:
//
//     min((rows + 63) // 64 * 4, 304)
//
// It has +, -, *, //, %, min and max, all as in Python.

#ifndef PUMICE_SUPPORT_FORMULA_H
#define PUMICE_SUPPORT_FORMULA_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace pumice {

class Formula {
public:
  static llvm::Expected<Formula> parse(llvm::StringRef text,
                                       llvm::ArrayRef<std::string> names);

  /// With a value for each name. None if it overflows or divides by 0.
  std::optional<int64_t> evaluate(llvm::ArrayRef<int64_t> values) const;

  const std::string &getText() const { return text; }
  bool uses(size_t size) const;

private:
  class Parser;
  enum class Kind : uint8_t {
    Number,
    Size,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max
  };
  struct Step {
    Kind kind;
    int64_t operand = 0;
    bool operator==(const Step &) const = default;
  };

  std::string text = "0";
  /// In postfix order.
  std::vector<Step> steps = {{Kind::Number}};
};

} // namespace pumice

#endif // PUMICE_SUPPORT_FORMULA_H
