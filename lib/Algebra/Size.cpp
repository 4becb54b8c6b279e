// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Algebra/Size.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace pumice;
using Atom = IndexExpr::Atom;

SizeRef Size::give(std::string name, int64_t max, int64_t typical,
                   int64_t divisor) {
  return std::make_shared<const Size>(
      Size{std::move(name), 0, {0, max}, typical, divisor});
}

SizeRef Size::derive(const IndexExpr &definition,
                     std::optional<IndexRange> clamp) {
  IndexRange range = definition.getRange();
  range = clamp.value_or(
      IndexRange{std::clamp<int64_t>(range.lo, 0, Length::kMax),
                 std::clamp<int64_t>(range.hi, 0, Length::kMax)});
  Size size{"", definition, range,
            std::clamp(definition.evaluate({}), range.lo, range.hi)};
  size.isClamped = clamp.has_value();
  definition.walk([&](const Atom &atom) {
    for (const SizeRef &other : atom.length.getSizes())
      size.numTerms = std::min(size.numTerms + other->numTerms, 2 * kMaxTerms);
  });
  return std::make_shared<const Size>(std::move(size));
}

std::strong_ordering Size::operator<=>(const Size &other) const {
  if (this == &other)
    return std::strong_ordering::equal;
  auto getKey = [](const Size &size) {
    return std::tie(size.numTerms, size.name, size.range.lo, size.range.hi,
                    size.typical, size.divisor, size.isClamped,
                    size.definition);
  };
  return getKey(*this) <=> getKey(other);
}

Length pumice::getLength(const SizeRef &given) {
  return Length::of(IndexExpr(Length(given)).floorDiv(given->divisor)) *
         given->divisor;
}

bool pumice::isSizeName(StringRef name) {
  constexpr size_t kMaxCharacters = 64;
  bool isNumbered = name.size() > 1 && StringRef("ds_").contains(name[0]) &&
                    all_of(name.drop_front(), isDigit);
  return !name.empty() && name.size() <= kMaxCharacters && !isDigit(name[0]) &&
         all_of(name, [](char c) { return isAlnum(c) || c == '_'; }) &&
         !isNumbered &&
         !is_contained({"min", "max", "mod", "floordiv", "ceildiv", "symbol",
                        "in", "where"},
                       name);
}

void pumice::collectSizes(const IndexExpr &expr,
                          SmallVectorImpl<SizeRef> &sizes) {
  expr.walk([&](const Atom &atom) {
    for (const SizeRef &size : atom.length.getSizes()) {
      if (any_of(sizes, [&](const SizeRef &known) {
            return std::is_eq(*known <=> *size);
          }))
        continue;
      collectSizes(size->definition, sizes);
      sizes.push_back(size);
    }
  });
}

/// The formula, in brackets unless it is one word.
static std::string toOperand(const IndexExpr &expr) {
  std::string text = toFormula(expr);
  return StringRef(text).contains(' ') ? "(" + text + ")" : text;
}

static std::string toFactor(const Size &size) {
  if (size.isGiven())
    return size.name;
  if (!size.isClamped)
    return toOperand(size.definition);
  std::string text = toFormula(size.definition);
  IndexRange range = size.definition.getRange();
  if (range.lo < size.range.lo)
    text = "max(" + text + ", " + itostr(size.range.lo) + ")";
  if (range.hi > size.range.hi)
    text = "min(" + text + ", " + itostr(size.range.hi) + ")";
  return text;
}

/// The given size that `quotient` takes the divisor out of, if any.
static const Size *getDividend(const Atom *quotient) {
  std::optional<Length> length;
  if (quotient && quotient->kind == Atom::Kind::Quotient)
    length = quotient->dividend.getAsLength();
  if (!length || length->getFactor() != 1 || length->getSizes().size() != 1)
    return nullptr;
  const Size &size = *length->getSizes()[0];
  return size.divisor == quotient->parameter ? &size : nullptr;
}

/// `n // 8 * 8` is spelt `n` if 8 is its divisor, and 8 then leaves `factor`.
static std::string toFactors(const Atom &atom, int64_t &factor) {
  auto restore = [&](const Atom *quotient) {
    const Size *whole = getDividend(quotient);
    if (!whole || factor % whole->divisor)
      return std::string();
    factor /= whole->divisor;
    return whole->name;
  };
  if (std::string name = restore(&atom); !name.empty())
    return name;
  SmallVector<std::string> sizes;
  for (const SizeRef &size : atom.length.getSizes()) {
    std::string name = atom.kind == Atom::Kind::Product && !size->isClamped
                           ? restore(size->definition.getOnlyAtom())
                           : "";
    sizes.push_back(name.empty() ? toFactor(*size) : name);
  }
  std::string product = join(sizes, " * ");
  if (atom.kind == Atom::Kind::Product)
    return atom.dividend == 1 ? product
                              : toOperand(atom.dividend) + " * " + product;
  return toOperand(atom.dividend) + (atom.isQuotient() ? " // " : " % ") +
         (sizes.empty() ? itostr(atom.parameter) : "max(" + product + ", 1)");
}

std::string pumice::toFormula(const IndexExpr &expr) {
  std::string text;
  auto addSign = [&](int64_t number) {
    text += text.empty() ? (number < 0 ? "0 - " : "")
                         : (number < 0 ? " - " : " + ");
  };
  for (const auto &[atom, coefficient] : expr.getTerms()) {
    addSign(coefficient);
    int64_t factor = std::abs(coefficient);
    text += toFactors(*atom, factor);
    if (factor != 1)
      text += " * " + itostr(factor);
  }
  if (expr.getConstant() || text.empty()) {
    addSign(expr.getConstant());
    text += itostr(std::abs(expr.getConstant()));
  }
  return text;
}
