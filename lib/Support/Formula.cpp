// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Support/Formula.h"

#include "pumice/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace pumice;

/// It keeps what is open on a stack of its own, as the caller's may be small.
class Formula::Parser {
public:
  Parser(StringRef text, ArrayRef<std::string> names)
      : text(text), rest(text), names(names) {}

  Expected<std::vector<Step>> run();

private:
  /// An operator that waits for its right side, or a bracket for its end.
  struct Open {
    std::optional<Kind> kind;
    /// What ends a bracket, or its first part. Empty for an operator.
    StringRef end;
    int precedence = 0;
  };

  bool take(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }
  Error expected(const Twine &what) const {
    return invalid("expected " + what + " at character " +
                   Twine(text.size() - rest.size() + 1) + " of the formula");
  }
  Error parseOperand();
  std::optional<Open> takeOperator();
  /// Applies the open operators that bind at least so tightly.
  void reduce(int precedence) {
    while (!open.empty() && open.back().precedence >= precedence)
      steps.push_back({*open.pop_back_val().kind});
  }

  StringRef text, rest;
  ArrayRef<std::string> names;
  std::vector<Step> steps;
  SmallVector<Open> open;
};

/// With the brackets that open before it.
Error Formula::Parser::parseOperand() {
  while (true) {
    while (take("("))
      open.push_back({std::nullopt, ")"});
    StringRef word =
        rest.take_while([](char c) { return isAlnum(c) || c == '_'; });
    if (word != "min" && word != "max") {
      const std::string *name = find(names, word);
      Step step{Kind::Size, name - names.begin()};
      if (name == names.end()) {
        step.kind = Kind::Number;
        if (word.getAsInteger(10, step.operand))
          return expected("a number, or the name of one of the sizes,");
      }
      take(word);
      steps.push_back(step);
      return Error::success();
    }
    if (take(word); !take("("))
      return expected("'('");
    open.push_back({word == "min" ? Kind::Min : Kind::Max, ","});
  }
}

std::optional<Formula::Parser::Open> Formula::Parser::takeOperator() {
  for (auto [token, kind, precedence] : {std::tuple("+", Kind::Add, 1),
                                         {"-", Kind::Subtract, 1},
                                         {"*", Kind::Multiply, 2},
                                         {"//", Kind::Divide, 2},
                                         {"%", Kind::Remainder, 2}})
    if (take(token))
      return Open{kind, "", precedence};
  return std::nullopt;
}

Expected<std::vector<Formula::Step>> Formula::Parser::run() {
  for (bool needsOperand = true;;) {
    if (std::exchange(needsOperand, true))
      if (Error error = parseOperand())
        return error;
    std::optional<Open> next = takeOperator();
    reduce(next ? next->precedence : 1);
    if (next) {
      open.push_back(*next);
    } else if (open.empty()) {
      if (!rest.empty())
        return expected("an operator");
      return std::move(steps);
    } else if (!take(open.back().end)) {
      return expected("'" + open.back().end + "'");
    } else if (std::exchange(open.back().end, ")") == ")") {
      needsOperand = false;
      if (std::optional<Kind> call = open.pop_back_val().kind)
        steps.push_back({*call});
    }
  }
}

Expected<Formula> Formula::parse(StringRef text, ArrayRef<std::string> names) {
  Formula formula;
  formula.text = text;
  if (Error error = Parser(text, names).run().moveInto(formula.steps))
    return error;
  return formula;
}

/// It has the sign of `b`.
static int64_t floorMod(int64_t a, int64_t b) {
  int64_t rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

std::optional<int64_t> Formula::evaluate(ArrayRef<int64_t> values) const {
  SmallVector<int64_t> stack;
  for (auto [kind, operand] : steps) {
    if (kind == Kind::Number || kind == Kind::Size) {
      stack.push_back(kind == Kind::Size ? values[operand] : operand);
      continue;
    }
    int64_t b = stack.pop_back_val(), a = stack.pop_back_val();
    std::optional<int64_t> result;
    if (kind == Kind::Add)
      result = checkedAdd(a, b);
    else if (kind == Kind::Subtract)
      result = checkedSub(a, b);
    else if (kind == Kind::Multiply)
      result = checkedMul(a, b);
    else if (kind == Kind::Min || kind == Kind::Max)
      result = kind == Kind::Min ? std::min(a, b) : std::max(a, b);
    else if (b == -1)
      result = kind == Kind::Divide ? checkedSub<int64_t>(0, a) : 0;
    else if (b != 0)
      result = kind == Kind::Divide ? divideFloorSigned(a, b) : floorMod(a, b);
    if (!result)
      return std::nullopt;
    stack.push_back(*result);
  }
  return stack.back();
}

bool Formula::uses(size_t size) const {
  return is_contained(steps, Step{Kind::Size, static_cast<int64_t>(size)});
}
