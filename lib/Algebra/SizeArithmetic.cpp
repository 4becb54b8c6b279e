// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Products and quotients of index expressions by dynamic lengths.
//
// Numeric ranges cannot tell that j < n, so a variable also carries its length,
// and the greatest value of an expression is an expression in the sizes. With
// that, `(i * n + j) / n` is i, just as it is for a constant n.
//
// What does not simplify is divided by the length's factor first:
//
//     x % (8 * n)   is   8 * (x / 8 % n) + x % 8
//
// The rules for constants then see that 8 neighbours stay neighbours.

#include "pumice/Algebra/Size.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace llvm;
using namespace pumice;
using Atom = IndexExpr::Atom;
using Term = IndexExpr::Term;

static IndexExpr makeAtom(Atom::Kind kind, const IndexExpr &operand,
                          const Length &sizes, IndexRange range) {
  return Term{std::make_shared<const Atom>(Atom{kind, 0, operand, range,
                                                operand.getVariables(), sizes,
                                                /*isDynamic=*/true}),
              1};
}

IndexExpr Term::getBase() const {
  return atom->kind == Atom::Kind::Product ? atom->dividend : Term{atom, 1};
}

Length Term::getFactor() const {
  return atom->kind == Atom::Kind::Product ? atom->length * coefficient
                                           : coefficient;
}

std::optional<unsigned> Term::getVariable() const {
  const Atom *base = atom->kind == Atom::Kind::Product
                         ? atom->dividend.getOnlyAtom()
                         : atom.get();
  return base && base->isVariable() ? std::optional<unsigned>(base->parameter)
                                    : std::nullopt;
}

IndexExpr::IndexExpr(const Length &length) : IndexExpr(IndexExpr(1) * length) {}

IndexExpr IndexExpr::variable(unsigned id, const Length &extent) {
  if (extent.isStatic())
    return variable(id, extent.getFactor());
  assert(id < kMaxVariables);
  IndexRange range{0, std::max<int64_t>(extent.getMax() - 1, 1)};
  return Term{std::make_shared<const Atom>(Atom{Atom::Kind::Variable, id, 0,
                                                range, variableBit(id), extent,
                                                /*isDynamic=*/true}),
              1};
}

bool IndexExpr::isDynamic() const {
  return any_of(terms, [](const Term &term) { return term.atom->isDynamic; });
}

std::optional<Length> IndexExpr::getAsLength() const {
  if (isConstant())
    return constant;
  if (terms.size() > 1 || constant || terms[0].getBase() != 1)
    return std::nullopt;
  return terms[0].getFactor();
}

Length IndexExpr::getStride(unsigned id) const {
  for (const Term &term : terms)
    if (term.getVariable() == id)
      return term.getFactor();
  return 0;
}

IndexExpr IndexExpr::operator*(const Length &length) const {
  if (length.isStatic())
    return *this * length.getFactor();
  auto multiply = [](const IndexExpr &base, const Length &by) {
    Length sizes = by.withoutFactor();
    IndexRange range = base.getRange();
    return makeAtom(Atom::Kind::Product, base, sizes,
                    {std::min((sizes * range.lo).getMin(), Length::kMax),
                     scaleLimit(sizes.getMax(), range.hi)}) *
           by.getFactor();
  };
  IndexExpr product = constant ? multiply(1, length * constant) : 0;
  for (const Term &term : terms)
    product = product.plus(multiply(term.getBase(), term.getFactor() * length));
  return product;
}

//===----------------------------------------------------------------------===//
// Limits
//===----------------------------------------------------------------------===//

IndexExpr IndexExpr::expand() const {
  IndexExpr sum(constant);
  for (const Term &term : terms) {
    ArrayRef<SizeRef> sizes = term.atom->length.getSizes();
    bool isDerived = term.getBase() == 1 && sizes.size() == 1 &&
                     !sizes[0]->isGiven() && !sizes[0]->isClamped;
    sum = sum.plus(isDerived ? sizes[0]->definition * term.coefficient : term);
  }
  return sum;
}

static IndexExpr getGreatest(const Atom &atom) {
  switch (atom.kind) {
  case Atom::Kind::Variable:
  case Atom::Kind::SizeRemainder:
    if (!atom.length.isStatic())
      return IndexExpr(atom.length) - 1;
    break;
  case Atom::Kind::Quotient:
    return atom.dividend.getGreatest().floorDiv(atom.parameter);
  case Atom::Kind::Product:
    return atom.dividend.getGreatest() * atom.length;
  case Atom::Kind::SizeQuotient:
    if (auto count = (atom.dividend.getGreatest() + 1).getAsLength())
      if (std::optional<Length> quotient = count->divide(atom.length))
        return IndexExpr(*quotient) - 1;
    break;
  case Atom::Kind::Remainder:
    break;
  }
  return atom.range.hi;
}

IndexExpr IndexExpr::getGreatest() const {
  IndexExpr sum(constant);
  for (const Term &term : terms)
    if (!term.atom->variables)
      sum = sum.plus(term);
    else if (term.coefficient > 0)
      sum = sum.plus(::getGreatest(*term.atom) * term.coefficient);
  return sum;
}

IndexRange IndexExpr::getTightRange() const {
  IndexRange range = getRange();
  if (!isDynamic())
    return range;
  auto getLimit = [](const IndexExpr &expr) {
    IndexExpr greatest = expr.getGreatest();
    return std::min(greatest.getRange().hi, greatest.expand().getRange().hi);
  };
  return {std::max(range.lo, -getLimit(*this * -1)),
          std::min(range.hi, getLimit(*this))};
}

/// Whether `0 <= expr < length`, provided that the length is not 0.
static bool isDigit(const IndexExpr &expr, const Length &length) {
  if (expr.getTightRange().lo < 0)
    return false;
  std::optional<Length> count = (expr.getGreatest() + 1).getAsLength();
  return (count && length.divide(*count)) ||
         expr.getRange().hi < length.getFactor() ||
         (expr - length).getTightRange().hi < 0;
}

//===----------------------------------------------------------------------===//
// Division
//===----------------------------------------------------------------------===//

namespace {
/// `scale * high + low`.
struct Digits {
  Length scale;
  IndexExpr high, low;
};
} // namespace

/// Moves the multiples of `scale` into `high`.
static Digits split(const IndexExpr &expr, const Length &scale) {
  Digits digits{scale, 0, expr.filter([&](const Term &term) {
                  return !term.getFactor().divide(scale);
                }) + expr.getConstant()};
  for (const Term &term : expr.getTerms())
    if (std::optional<Length> rest = term.getFactor().divide(scale))
      digits.high = digits.high + term.getBase() * *rest;
  return digits;
}

/// Looks for a dynamic factor of `divisor` at which `expr` splits with no
/// carry.
static std::optional<Digits> splitAtFactor(const IndexExpr &expr,
                                           const Length &divisor) {
  SmallVector<Length> candidates = {divisor.withoutFactor()};
  if (divisor.getSizes().size() > 1)
    for (const SizeRef &size : divisor.getSizes())
      candidates.emplace_back(size);
  for (const Length &sizes : candidates) {
    int64_t common = divisor.getFactor();
    for (const Term &term : expr.getTerms())
      if (term.getFactor().divide(sizes))
        common = std::gcd(common, term.coefficient);
    Digits digits = split(expr, sizes * common);
    if (isDigit(digits.low, digits.scale))
      return digits;
  }
  return std::nullopt;
}

/// Keeps the multiples of `divisor` out of the division, unless the rest could
/// be negative.
static Digits splitOffMultiples(const IndexExpr &expr, const Length &divisor) {
  Digits digits = split(expr, divisor);
  return digits.low.getTightRange().lo >= 0 ? digits : Digits{divisor, 0, expr};
}

IndexExpr IndexExpr::floorDiv(const Length &divisor) const {
  if (divisor.isStatic())
    return floorDiv(divisor.getFactor());
  auto [scale, whole, rest] = splitOffMultiples(*this, divisor);
  if (std::optional<Digits> digits = splitAtFactor(rest, divisor))
    return whole + digits->high.floorDiv(*divisor.divide(digits->scale));
  if (divisor.getFactor() > 1)
    return whole +
           rest.floorDiv(divisor.getFactor()).floorDiv(divisor.withoutFactor());
  if (const Atom *inner = rest.getOnlyAtom();
      inner && inner->kind == Atom::Kind::SizeQuotient)
    return whole + inner->dividend.floorDiv(inner->length * divisor);
  return whole + makeAtom(Atom::Kind::SizeQuotient, rest, divisor,
                          {0, std::max<int64_t>(rest.getRange().hi, 0) /
                                  std::max<int64_t>(divisor.getMin(), 1)});
}

IndexExpr IndexExpr::mod(const Length &divisor) const {
  if (divisor.isStatic())
    return mod(divisor.getFactor());
  IndexExpr rest = splitOffMultiples(*this, divisor).low;
  if (std::optional<Digits> digits = splitAtFactor(rest, divisor))
    return (digits->high.mod(*divisor.divide(digits->scale)) * digits->scale)
        .plus(digits->low);
  if (int64_t factor = divisor.getFactor(); factor > 1)
    return (rest.floorDiv(factor).mod(divisor.withoutFactor()) * factor)
        .plus(rest.mod(factor));
  return makeAtom(
      Atom::Kind::SizeRemainder, rest, divisor,
      {0, std::max<int64_t>(std::min(rest.getRange().hi, divisor.getMax() - 1),
                            0)});
}

/// `s * (x % b) + s * b * (x / b)` to `s * x`, where s or b is dynamic.
bool IndexExpr::recombineAtSizes() {
  for (const Term &low : terms) {
    IndexExpr base = low.getBase();
    const Atom *remainder = base.getOnlyAtom();
    if (!low.atom->isDynamic || !remainder ||
        !(remainder->kind == Atom::Kind::SizeRemainder ||
          (remainder->kind == Atom::Kind::Remainder &&
           low.atom->kind == Atom::Kind::Product)))
      continue;
    const IndexExpr &x = remainder->dividend;
    Length divisor = remainder->getDivisor(), weight = low.getFactor();
    IndexExpr high = x.floorDiv(divisor) * (weight * divisor);
    if (!containsTerms(high))
      continue;
    *this = plus(IndexExpr(low) * -1).plus(high * -1).plus(x * weight);
    return true;
  }
  return false;
}
