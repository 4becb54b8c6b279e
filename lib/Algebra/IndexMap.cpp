// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Algebra/IndexMap.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace pumice;

Bound::Bound(const IndexExpr &original, int64_t first, int64_t last)
    : expr(original.withoutConstant()), lo(first - original.getConstant()),
      hi(last - original.getConstant()) {
  if (!expr.isConstant() && expr.getTerms()[0].coefficient < 0)
    std::tie(expr, lo, hi) = std::make_tuple(expr * -1, -hi, -lo);
  if (int64_t gcd = expr.getCoefficientGcd(); gcd > 1) {
    expr = expr.floorDiv(gcd);
    lo = divideCeilSigned(lo, gcd);
    hi = divideFloorSigned(hi, gcd);
  }
  IndexRange range = expr.getRange();
  IndexRange tight = expr.getTightRange();
  lo = lo <= tight.lo ? range.lo : lo;
  hi = hi >= tight.hi ? range.hi : hi;
  bool isEmpty = lo > std::min(hi, tight.hi) || hi < tight.lo;
  if (isEmpty || (lo == range.lo && hi == range.hi)) {
    std::tie(expr, lo, hi) = std::make_tuple(0, isEmpty, 0);
    return;
  }

  // Both rules below shorten the expression, so the recursion ends.
  ArrayRef<IndexExpr::Term> terms = expr.getTerms();
  if (terms.size() == 1 &&
      terms[0].atom->kind == IndexExpr::Atom::Kind::Quotient) {
    int64_t divisor = terms[0].atom->parameter;
    *this = Bound(terms[0].atom->dividend, lo * divisor,
                  hi * divisor + divisor - 1);
    return;
  }
  // Terms too small to carry the sum across a limit do not matter.
  for (const IndexExpr::Term &term : terms) {
    int64_t scale = std::abs(term.coefficient);
    IndexExpr high = expr.filter([&](const IndexExpr::Term &other) {
      return other.coefficient % scale == 0;
    });
    if (high.getTerms().size() == terms.size())
      continue;
    IndexRange low = (expr - high).getRange();
    int64_t newLo = divideCeilSigned(lo - low.lo, scale);
    int64_t newHi = divideFloorSigned(hi - low.hi, scale);
    if (low.hi - low.lo < scale &&
        newLo == divideCeilSigned(lo - low.hi, scale) &&
        newHi == divideFloorSigned(hi - low.lo, scale)) {
      *this = Bound(high, newLo * scale, newHi * scale);
      return;
    }
  }
}

Validity Validity::within(const IndexExpr &expr, const IndexExpr &extent) {
  if (extent.isConstant())
    return Bound::within(expr, extent.getConstant());
  return Validity(Bound::notNegative(expr)) &
         Bound::notNegative(extent - expr - 1);
}

void Validity::add(const Bound &bound) {
  if (bound.isAlways() || isNever())
    return;
  if (bound.isNever()) {
    bounds = {bound};
    return;
  }
  Bound *same = find_if(bounds, [&](const Bound &other) {
    return other.getExpr() == bound.getExpr();
  });
  if (same == bounds.end()) {
    bounds.insert(upper_bound(bounds, bound), bound);
    return;
  }
  Bound both(bound.getExpr(), std::max(bound.getLo(), same->getLo()),
             std::min(bound.getHi(), same->getHi()));
  bounds.erase(same);
  add(both);
}

Validity Validity::operator&(const Validity &other) const {
  Validity both = *this;
  for (const Bound &bound : other)
    both.add(bound);
  return both;
}

VariableSet Validity::getVariables() const {
  VariableSet variables = 0;
  for (const Bound &bound : bounds)
    variables |= bound.getVariables();
  return variables;
}

Validity Validity::filter(function_ref<bool(const Bound &)> keep) const {
  Validity result;
  copy_if(bounds, std::back_inserter(result.bounds), keep);
  return result;
}

Validity Validity::restrictTo(VariableSet variables) const {
  while (true) {
    Validity result = filter([&](const Bound &bound) {
      return !bound.getVariables() || (bound.getVariables() & variables);
    });
    if (!(result.getVariables() & ~variables))
      return result;
    variables |= result.getVariables();
  }
}

Validity Validity::substitute(ArrayRef<IndexExpr> values) const {
  Validity result;
  for (const Bound &bound : bounds) {
    IndexExpr expr = bound.getExpr().substitute(values);
    IndexRange limits{bound.getLo(), bound.getHi()};
    // The greatest size is no limit that is worth a comparison.
    if (bound.getExpr().isDynamic())
      limits = {bound.limitsBelow() ? limits.lo : expr.getRange().lo,
                bound.limitsAbove() ? limits.hi : expr.getRange().hi};
    result.add({expr, limits.lo, limits.hi});
  }
  return result;
}

bool Validity::evaluate(ArrayRef<int64_t> values) const {
  return all_of(bounds, [&](const Bound &bound) {
    int64_t value = bound.getExpr().evaluate(values);
    return bound.getLo() <= value && value <= bound.getHi();
  });
}

std::strong_ordering Validity::operator<=>(const Validity &other) const {
  return std::lexicographical_compare_three_way(begin(), end(), other.begin(),
                                                other.end());
}

SmallVector<int64_t> pumice::getNominalShape(const Lengths &lengths) {
  return map_to_vector(lengths, [](const Length &length) {
    return std::max<int64_t>(length.getTypical(), length.isStatic() ? 1 : 2);
  });
}

IndexMap IndexMap::get(const Lengths &lengths, const IndexExpr &index,
                       const Validity &validity) {
  return {getNominalShape(lengths), unsigned(lengths.size()), index, validity,
          lengths.isStatic() ? Lengths() : lengths};
}

Lengths IndexMap::getLengths() const {
  Lengths lengths = extents;
  copy(dynamicLengths, lengths.begin());
  return lengths;
}

int64_t IndexMap::getTypicalStride(unsigned variable, int64_t step) const {
  SmallVector<int64_t> point(extents.size(), 0);
  int64_t origin = index.evaluate(point);
  point[variable] = step;
  return index.evaluate(point) - origin;
}

hash_code pumice::hash_value(const IndexMap &map) {
  hash_code hash = hash_combine(hash_combine_range(map.extents), map.index);
  for (const Bound &bound : map.validity)
    hash = hash_combine(hash, bound.getExpr(), bound.getLo(), bound.getHi());
  return hash;
}

hash_code pumice::hash_value(const CoordinateMap &map) {
  return hash_combine(hash_combine_range(map.shape),
                      hash_combine_range(map.coordinates));
}

// Runs of axes whose lengths multiply to the same number are reshaped one by
// one. An axis that a reshape leaves alone then keeps its coordinate even where
// that is out of range, as it is in padding.
Coordinates pumice::reshape(ArrayRef<IndexExpr> coordinates,
                            const Lengths &from, const Lengths &to) {
  Coordinates result;
  IndexExpr position;
  size_t next = 0, first = 0;
  auto closeRun = [&](size_t taken, size_t given) {
    for (; next < taken; ++next)
      if (from[next] != 1)
        position = position * from[next] + coordinates[next];
    result.append(
        delinearize(std::exchange(position, 0),
                    ArrayRef<Length>(to).slice(first, given - first)));
    first = given;
  };
  Length given;
  for (auto [axis, length] : enumerate(to)) {
    given = given * length;
    Length taken;
    size_t end = next;
    for (; end < from.size() && taken != given && given.divide(taken); ++end)
      taken = taken * from[end];
    if (taken != given)
      continue;
    closeRun(end, axis + 1);
    given = 1;
  }
  // Dynamic lengths may have equal products without showing it.
  closeRun(from.size(), to.size());
  return result;
}

VariableSet pumice::getUsedVariables(ArrayRef<IndexExpr> coordinates) {
  VariableSet variables = 0;
  for (const IndexExpr &coordinate : coordinates)
    variables |= coordinate.getVariables();
  return variables;
}

bool pumice::areTooLong(ArrayRef<IndexExpr> coordinates) {
  constexpr int64_t kMaxAtoms = 10000;
  int64_t atoms = 0;
  for (const IndexExpr &coordinate : coordinates)
    coordinate.walk([&](const IndexExpr::Atom &) { ++atoms; });
  return atoms > kMaxAtoms;
}
