// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Algebra/IndexExpr.h"

#include "pumice/Algebra/Size.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>
#include <optional>

using namespace llvm;
using namespace pumice;

using Atom = IndexExpr::Atom;
using Term = IndexExpr::Term;

static std::strong_ordering compare(const Atom &a, const Atom &b) {
  if (&a == &b)
    return std::strong_ordering::equal;
  if (auto order = std::tie(a.kind, a.parameter, a.range.hi) <=>
                   std::tie(b.kind, b.parameter, b.range.hi);
      std::is_neq(order))
    return order;
  if (a.isDynamic || b.isDynamic)
    if (auto order = a.length <=> b.length; std::is_neq(order))
      return order;
  return a.dividend <=> b.dividend;
}

std::strong_ordering IndexExpr::operator<=>(const IndexExpr &other) const {
  if (terms.size() != other.terms.size())
    return terms.size() <=> other.terms.size();
  for (auto [a, b] : zip_equal(terms, other.terms)) {
    if (a.coefficient != b.coefficient)
      return a.coefficient <=> b.coefficient;
    if (auto order = compare(*a.atom, *b.atom); std::is_neq(order))
      return order;
  }
  return constant <=> other.constant;
}

hash_code pumice::hash_value(const IndexExpr &expr) {
  hash_code hash = llvm::hash_value(expr.getConstant());
  for (const Term &term : expr.getTerms())
    hash = hash_combine(hash, term.coefficient, term.atom->parameter,
                        term.atom->variables);
  return hash;
}

static IndexExpr makeAtom(Atom atom) {
  atom.isDynamic = atom.dividend.isDynamic();
  return Term{std::make_shared<const Atom>(std::move(atom)), 1};
}

IndexExpr IndexExpr::variable(unsigned id, int64_t extent) {
  assert(id < kMaxVariables && extent > 0);
  if (extent == 1)
    return 0;
  return makeAtom(
      {Atom::Kind::Variable, id, 0, {0, extent - 1}, variableBit(id)});
}

//===----------------------------------------------------------------------===//
// Sums
//===----------------------------------------------------------------------===//

IndexExpr IndexExpr::plus(const IndexExpr &other) const {
  IndexExpr sum(constant + other.constant);
  const Term *a = terms.begin(), *b = other.terms.begin();
  while (a != terms.end() && b != other.terms.end()) {
    std::strong_ordering order = compare(*a->atom, *b->atom);
    if (std::is_neq(order)) {
      sum.terms.push_back(std::is_lt(order) ? *a++ : *b++);
      continue;
    }
    if (int64_t coefficient = a->coefficient + b->coefficient)
      sum.terms.push_back({a->atom, coefficient});
    ++a, ++b;
  }
  sum.terms.append(a, terms.end());
  sum.terms.append(b, other.terms.end());
  return sum;
}

bool IndexExpr::containsTerms(const IndexExpr &part) const {
  return !part.isConstant() && all_of(part.getTerms(), [&](const Term &term) {
    return any_of(terms, [&](const Term &other) {
      return other.coefficient == term.coefficient &&
             std::is_eq(compare(*other.atom, *term.atom));
    });
  });
}

/// No product may come near an overflow.
static constexpr int64_t kMostIndex = int64_t(1) << 50;

/// Joins two neighbouring digits of one number x:
///     x % b + b * (x / b)      to  x
///     x % b + b * (x / b % e)  to  x % (b * e)
bool IndexExpr::recombineOnce() {
  for (const Term &low : terms) {
    if (low.atom->kind != Atom::Kind::Remainder)
      continue;
    const IndexExpr &x = low.atom->dividend;
    int64_t base = low.atom->parameter, weight = low.coefficient * base;
    if (none_of(terms, [&](const Term &term) {
          return term.coefficient % weight == 0;
        }))
      continue;
    auto join = [&](const IndexExpr &high, const IndexExpr &joined) {
      if (!containsTerms(high * weight))
        return false;
      *this = plus(IndexExpr(low) * -1)
                  .plus(high * -weight)
                  .plus(joined * low.coefficient);
      return true;
    };
    IndexExpr quotient = x.floorDiv(base);
    if (join(quotient, x))
      return true;
    // If x is y + z / a, its quotient may be there as (a * y + z) / (a * b).
    for (const Term &part : x.terms)
      if (int64_t a = part.atom->parameter;
          part.atom->kind == Atom::Kind::Quotient && part.coefficient == 1 &&
          x.terms.size() > 1 && x.getRange().hi < kMostIndex / a &&
          join((x.plus(IndexExpr(part) * -1) * a)
                   .plus(part.atom->dividend)
                   .floorDiv(a * base),
               x))
        return true;
    for (const Term &high : terms) {
      if (high.atom->kind != Atom::Kind::Remainder ||
          high.coefficient != weight)
        continue;
      int64_t radix = high.atom->parameter;
      if (quotient.mod(radix).withoutConstant() != Term{high.atom, 1})
        continue;
      // Joining must remove a digit, or it could go on for ever.
      IndexExpr joined = x.mod(base * radix);
      if (joined.terms.size() == 1 && join(quotient.mod(radix), joined))
        return true;
    }
  }
  return isDynamic() && recombineAtSizes();
}

IndexExpr IndexExpr::operator+(const IndexExpr &other) const {
  IndexExpr sum = plus(other);
  if (!isConstant() && !other.isConstant())
    while (sum.recombineOnce())
      continue;
  return sum;
}

IndexExpr IndexExpr::operator-(const IndexExpr &other) const {
  return *this + other * -1;
}

IndexExpr IndexExpr::operator*(int64_t factor) const {
  if (factor == 0)
    return 0;
  IndexExpr product = *this;
  product.constant *= factor;
  for (Term &term : product.terms)
    term.coefficient *= factor;
  return product;
}

IndexExpr IndexExpr::filter(function_ref<bool(const Term &)> keep) const {
  IndexExpr result;
  copy_if(terms, std::back_inserter(result.terms), keep);
  return result;
}

const Atom *IndexExpr::getOnlyAtom() const {
  return terms.size() == 1 && terms[0].coefficient == 1 && !constant
             ? terms[0].atom.get()
             : nullptr;
}

IndexExpr IndexExpr::withoutVariables() const {
  return filter([](const Term &term) { return !term.atom->variables; }) +
         constant;
}

IndexExpr IndexExpr::withoutConstant() const {
  IndexExpr result = *this;
  result.constant = 0;
  return result;
}

//===----------------------------------------------------------------------===//
// Division
//===----------------------------------------------------------------------===//

namespace {
/// `scale * high + low`.
struct Digits {
  int64_t scale;
  IndexExpr high, low;
};
} // namespace

/// Moves the multiples of `scale` into `high`, and as much of the constant as
/// makes the least value of `low` lie in [0, scale).
static Digits split(const IndexExpr &expr, int64_t scale) {
  IndexExpr high, low = expr.filter([&](const Term &term) {
    return term.coefficient % scale != 0;
  }) + expr.getConstant();
  for (const Term &term : expr.getTerms())
    if (term.coefficient % scale == 0)
      high = high + Term{term.atom, term.coefficient / scale};
  int64_t carry = divideFloorSigned(low.getRange().lo, scale);
  return {scale, high + carry, low - carry * scale};
}

/// Looks for a proper factor of `divisor` at which `expr` splits with no carry.
static std::optional<Digits> splitAtFactor(const IndexExpr &expr,
                                           int64_t divisor) {
  SmallVector<int64_t> coefficients;
  for (const Term &term : expr.getTerms())
    coefficients.push_back(std::abs(term.coefficient));
  sort(coefficients, std::greater<>());
  int64_t scale = divisor;
  for (int64_t coefficient : coefficients) {
    scale = std::gcd(scale, coefficient);
    if (scale == 1)
      break;
    Digits digits = split(expr, scale);
    if (digits.low.getRange().hi < scale)
      return digits;
  }
  return std::nullopt;
}

IndexExpr IndexExpr::floorDiv(int64_t divisor) const {
  assert(divisor > 0);
  if (divisor == 1)
    return *this;
  auto [scale, whole, rest] = split(*this, divisor);
  IndexRange range = rest.getRange();
  if (range.hi < divisor)
    return whole;
  if (std::optional<Digits> digits = splitAtFactor(rest, divisor))
    return whole + digits->high.floorDiv(divisor / digits->scale);

  if (rest.terms.size() == 1 && rest.terms[0].coefficient == 1) {
    const Atom &inner = *rest.terms[0].atom;
    if (inner.kind == Atom::Kind::Quotient)
      return whole + (inner.dividend + rest.constant * inner.parameter)
                         .floorDiv(divisor * inner.parameter);
    // A constant divides before a size does.
    if (inner.kind == Atom::Kind::SizeQuotient && rest.constant == 0)
      return whole + inner.dividend.floorDiv(divisor).floorDiv(inner.length);
    // A digit is always written x / a % b, never x % (a * b) / a.
    if (inner.kind == Atom::Kind::Remainder && rest.constant == 0 &&
        inner.parameter % divisor == 0)
      return whole +
             inner.dividend.floorDiv(divisor).mod(inner.parameter / divisor);
  }
  return whole + makeAtom({Atom::Kind::Quotient,
                           divisor,
                           rest,
                           {0, range.hi / divisor},
                           rest.getVariables()});
}

IndexExpr IndexExpr::mod(int64_t divisor) const {
  assert(divisor > 0);
  IndexExpr rest = split(*this, divisor).low;
  if (rest.getRange().hi < divisor)
    return rest;
  if (std::optional<Digits> digits = splitAtFactor(rest, divisor))
    return (digits->high.mod(divisor / digits->scale) * digits->scale)
        .plus(digits->low);

  // An inner remainder is redundant if it drops only multiples of `divisor`.
  // But it also keeps numbers small, which a chain of them would overflow.
  auto staysSmall = [&](const Term &term) {
    return SaturatingMultiplyAdd<uint64_t>(std::abs(term.coefficient),
                                           term.atom->dividend.getRange().hi,
                                           rest.getRange().hi) < kMostIndex;
  };
  for (const Term &term : rest.terms)
    if (term.atom->kind == Atom::Kind::Remainder &&
        term.coefficient * term.atom->parameter % divisor == 0 &&
        staysSmall(term))
      return rest.plus(IndexExpr(term) * -1)
          .plus(term.atom->dividend * term.coefficient)
          .mod(divisor);
  return makeAtom({Atom::Kind::Remainder,
                   divisor,
                   rest,
                   {0, divisor - 1},
                   rest.getVariables()});
}

//===----------------------------------------------------------------------===//
// Queries
//===----------------------------------------------------------------------===//

int64_t IndexExpr::scaleLimit(int64_t limit, int64_t factor) {
  constexpr int64_t kSaturated = 4 * kMostIndex;
  int64_t product = 0;
  if (MulOverflow(limit, factor, product))
    return (limit < 0) == (factor < 0) ? kSaturated : -kSaturated;
  return std::clamp(product, -kSaturated, kSaturated);
}

IndexRange IndexExpr::getRange() const {
  IndexRange range{constant, constant};
  for (const Term &term : terms) {
    int64_t a = scaleLimit(term.atom->range.lo, term.coefficient);
    int64_t b = scaleLimit(term.atom->range.hi, term.coefficient);
    range = {range.lo + std::min(a, b), range.hi + std::max(a, b)};
  }
  return range;
}

VariableSet IndexExpr::getVariables() const {
  VariableSet variables = 0;
  for (const Term &term : terms)
    variables |= term.atom->variables;
  return variables;
}

int64_t IndexExpr::getCoefficient(unsigned id) const {
  for (const Term &term : terms)
    if (term.atom->isVariable() && term.atom->parameter == id)
      return term.coefficient;
  return 0;
}

int64_t IndexExpr::getCoefficientGcd() const {
  int64_t gcd = 0;
  for (const Term &term : terms)
    gcd = std::gcd(gcd, term.coefficient);
  return gcd;
}

IndexExpr IndexExpr::substitute(ArrayRef<IndexExpr> values) const {
  IndexExpr sum(constant);
  for (const auto &[atom, coefficient] : terms) {
    if (!atom->variables) {
      sum = sum.plus(Term{atom, coefficient});
      continue;
    }
    IndexExpr value = atom->isVariable() ? values[atom->parameter]
                                         : atom->dividend.substitute(values);
    if (atom->kind == Atom::Kind::Product)
      value = value * atom->length;
    else if (atom->isQuotient())
      value = value.floorDiv(atom->getDivisor());
    else if (!atom->isVariable())
      value = value.mod(atom->getDivisor());
    sum = sum.plus(value * coefficient);
  }
  while (sum.recombineOnce())
    continue;
  return sum;
}

int64_t IndexExpr::evaluate(ArrayRef<int64_t> values) const {
  int64_t sum = constant;
  for (const auto &[atom, coefficient] : terms) {
    int64_t value = atom->isVariable() ? values[atom->parameter]
                                       : atom->dividend.evaluate(values);
    if (atom->kind == Atom::Kind::Product) {
      value = scaleLimit(atom->length.getTypical(), value);
    } else if (!atom->isVariable()) {
      int64_t divisor = std::max<int64_t>(atom->getDivisor().getTypical(), 1);
      value = atom->isQuotient() ? divideFloorSigned(value, divisor)
                                 : llvm::mod(value, divisor);
    }
    sum += scaleLimit(value, coefficient);
  }
  return sum;
}

void IndexExpr::walk(function_ref<void(const Atom &)> visit) const {
  for (const Term &term : terms) {
    visit(*term.atom);
    term.atom->dividend.walk(visit);
  }
}

static void printSizes(const Length &length, raw_ostream &os,
                       ArrayRef<SizeRef> sizes) {
  ListSeparator times(" * ");
  for (const SizeRef &size : length.getSizes()) {
    os << times << size->name;
    if (size->isGiven())
      continue;
    ArrayRef<SizeRef> earlier = sizes.take_until(
        [&](const SizeRef &other) { return std::is_eq(*other <=> *size); });
    os << '_' << count_if(earlier, [](const SizeRef &other) {
      return !other->isGiven();
    });
  }
}

static void printAtom(const Atom &atom, raw_ostream &os, unsigned numDims,
                      ArrayRef<SizeRef> sizes) {
  if (atom.kind == Atom::Kind::Product) {
    if (atom.dividend != 1) {
      atom.dividend.print(os, numDims, sizes);
      os << " * ";
    }
    return printSizes(atom.length, os, sizes);
  }
  if (atom.isVariable()) {
    bool isDim = atom.parameter < numDims;
    os << (isDim ? 'd' : 's') << atom.parameter - (isDim ? 0 : numDims);
    return;
  }
  bool bare = atom.dividend.getOnlyAtom();
  os << (bare ? "(" : "((");
  atom.dividend.print(os, numDims, sizes);
  os << (bare ? "" : ")") << (atom.isQuotient() ? " floordiv " : " mod ");
  bool isProduct = atom.length.getSizes().size() > 1;
  if (atom.length.isStatic())
    os << atom.parameter;
  printSizes(atom.length, os << (isProduct ? "(" : ""), sizes);
  os << (isProduct ? "))" : ")");
}

void IndexExpr::print(raw_ostream &os, unsigned numDims,
                      ArrayRef<SizeRef> sizes) const {
  for (auto [position, term] : enumerate(terms)) {
    if (position)
      os << (term.coefficient < 0 ? " - " : " + ");
    printAtom(*term.atom, os, numDims, sizes);
    int64_t factor = position ? std::abs(term.coefficient) : term.coefficient;
    if (factor != 1)
      os << " * " << factor;
  }
  if (terms.empty())
    os << constant;
  else if (constant)
    os << (constant < 0 ? " - " : " + ") << std::abs(constant);
}

IndexExpr pumice::linearize(ArrayRef<IndexExpr> coordinates,
                            const Lengths &shape) {
  IndexExpr position;
  for (auto [coordinate, extent] : zip_equal(coordinates, shape))
    position = position * extent + coordinate;
  return position;
}

SmallVector<IndexExpr> pumice::delinearize(const IndexExpr &position,
                                           const Lengths &shape) {
  SmallVector<IndexExpr> coordinates(shape.size());
  size_t outermost =
      find_if(shape, [](const Length &extent) { return extent != 1; }) -
      shape.begin();
  Length stride;
  for (size_t dim = shape.size(); dim-- > outermost;) {
    IndexExpr quotient = position.floorDiv(stride);
    coordinates[dim] = dim == outermost ? quotient : quotient.mod(shape[dim]);
    stride = stride * shape[dim];
  }
  return coordinates;
}

SmallVector<IndexExpr> pumice::getVariables(const Lengths &shape) {
  SmallVector<IndexExpr> variables;
  for (auto [id, extent] : enumerate(shape))
    variables.push_back(IndexExpr::variable(id, extent));
  return variables;
}
