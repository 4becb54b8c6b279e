// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Support/Formula.h"

#include "pumice/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace pumice;

class Formula::Parser {
public:
  Parser(StringRef text, ArrayRef<std::string> names)
      : text(text), rest(text), names(names) {}

  Expected<std::vector<Step>> run() {
    if (Error error = parseSum(0))
      return error;
    if (!rest.ltrim().empty())
      return expected("an operator");
    return std::move(steps);
  }

private:
  static constexpr unsigned kMaxNesting = 4096;

  bool take(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }
  Error expected(const Twine &what) const {
    return invalid("expected " + what + " at character " +
                   Twine(text.size() - rest.size() + 1) + " of the formula");
  }
  Error parseUpTo(StringRef token, unsigned nesting) {
    if (Error error = parseSum(nesting + 1))
      return error;
    return take(token) ? Error::success() : expected("'" + token + "'");
  }
  Error parseOperand(unsigned nesting);
  Error parseProduct(unsigned nesting);
  Error parseSum(unsigned nesting);

  StringRef text, rest;
  ArrayRef<std::string> names;
  std::vector<Step> steps;
};

Error Formula::Parser::parseOperand(unsigned nesting) {
  if (nesting > kMaxNesting)
    return unsupported("a formula may nest at most " + Twine(kMaxNesting) +
                       " brackets");
  if (take("("))
    return parseUpTo(")", nesting);
  StringRef word =
      rest.take_while([](char c) { return isAlnum(c) || c == '_'; });
  const std::string *name = find(names, word);
  int64_t number = 0;
  bool isCall = word == "min" || word == "max";
  if (!isCall && name == names.end() && word.getAsInteger(10, number))
    return expected("a number, or the name of one of the sizes,");
  rest = rest.drop_front(word.size());
  if (!isCall) {
    steps.push_back(name == names.end()
                        ? Step{Kind::Number, number}
                        : Step{Kind::Size, name - names.begin()});
    return Error::success();
  }
  if (!take("("))
    return expected("'('");
  for (StringRef end : {",", ")"})
    if (Error error = parseUpTo(end, nesting))
      return error;
  steps.push_back({word == "min" ? Kind::Min : Kind::Max});
  return Error::success();
}

Error Formula::Parser::parseProduct(unsigned nesting) {
  for (std::optional<Kind> kind;;) {
    if (Error error = parseOperand(nesting))
      return error;
    if (kind)
      steps.push_back({*kind});
    if (take("*"))
      kind = Kind::Multiply;
    else if (take("//"))
      kind = Kind::Divide;
    else if (take("%"))
      kind = Kind::Remainder;
    else
      return Error::success();
  }
}

Error Formula::Parser::parseSum(unsigned nesting) {
  for (std::optional<Kind> kind;;) {
    if (Error error = parseProduct(nesting))
      return error;
    if (kind)
      steps.push_back({*kind});
    if (take("+"))
      kind = Kind::Add;
    else if (take("-"))
      kind = Kind::Subtract;
    else
      return Error::success();
  }
}

Expected<Formula> Formula::parse(StringRef text, ArrayRef<std::string> names) {
  Formula formula;
  formula.text = text;
  if (Error error = Parser(text, names).run().moveInto(formula.steps))
    return error;
  return formula;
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
    else if (b > 0)
      result = kind == Kind::Divide ? divideFloorSigned(a, b) : mod(a, b);
    if (!result)
      return std::nullopt;
    stack.push_back(*result);
  }
  return stack.back();
}

bool Formula::uses(size_t size) const {
  return is_contained(steps, Step{Kind::Size, static_cast<int64_t>(size)});
}
