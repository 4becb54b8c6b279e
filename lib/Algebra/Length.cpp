// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Algebra/Length.h"

#include "pumice/Algebra/Size.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace llvm;
using namespace pumice;

static bool comesFirst(const SizeRef &a, const SizeRef &b) { return *a < *b; }

/// Stops far above any limit, but short of an overflow.
static int64_t multiply(int64_t a, int64_t b) {
  constexpr int64_t kSaturated = int64_t(1) << 61;
  int64_t product = 0;
  if (MulOverflow(a, b, product))
    return (a < 0) == (b < 0) ? kSaturated : -kSaturated;
  return std::clamp(product, -kSaturated, kSaturated);
}

Length Length::of(const IndexExpr &expr) { return abbreviate(expr.expand()); }

Length Length::abbreviate(const IndexExpr &expr) {
  if (std::optional<Length> length = expr.getAsLength();
      length && (length->isStatic() || length->factor > 0))
    return *length;
  int64_t common = std::gcd(expr.getCoefficientGcd(), expr.getConstant());
  return Length(Size::derive(expr.floorDiv(common))) * common;
}

Length Length::clamp(const IndexExpr &original, int64_t lo, int64_t hi) {
  IndexExpr expr = original.expand();
  IndexRange range = original.getRange();
  range = {std::max(range.lo, expr.getRange().lo),
           std::min({range.hi, expr.getRange().hi, kMax})};
  if (lo <= range.lo && range.hi <= hi)
    return of(expr);
  lo = std::clamp(range.lo, lo, hi);
  hi = std::clamp(range.hi, lo, hi);
  return lo == hi ? lo : Length(Size::derive(expr, IndexRange{lo, hi}));
}

Length Length::withoutFactor() const {
  Length result = *this;
  result.factor = 1;
  return result;
}

int64_t Length::getMin() const {
  int64_t product = factor;
  for (const SizeRef &size : sizes)
    product = multiply(product, size->range.lo);
  return std::min(product, getMax());
}

int64_t Length::getMax() const {
  int64_t product = factor;
  for (const SizeRef &size : sizes)
    product = std::min(multiply(product, size->range.hi), kMax);
  return product;
}

int64_t Length::getTypical() const {
  int64_t product = factor;
  for (const SizeRef &size : sizes)
    product = multiply(product, size->typical);
  return product;
}

Length Length::operator*(const Length &other) const {
  Length product(multiply(factor, other.factor));
  if (product.factor)
    std::ranges::merge(sizes, other.sizes, std::back_inserter(product.sizes),
                       comesFirst);
  return product;
}

std::optional<Length> Length::divide(const Length &divisor) const {
  if (!divisor.factor || factor % divisor.factor ||
      !std::ranges::includes(sizes, divisor.sizes, comesFirst))
    return std::nullopt;
  Length quotient(factor / divisor.factor);
  std::ranges::set_difference(sizes, divisor.sizes,
                              std::back_inserter(quotient.sizes), comesFirst);
  return quotient;
}

Length Length::ceilDiv(int64_t divisor) const {
  if (isStatic())
    return divideCeilSigned(factor, divisor);
  if (std::optional<Length> exact = divide(divisor))
    return *exact;
  return of((IndexExpr(*this).expand() + (divisor - 1)).floorDiv(divisor));
}

std::strong_ordering Length::operator<=>(const Length &other) const {
  if (factor != other.factor)
    return factor <=> other.factor;
  return std::lexicographical_compare_three_way(
      sizes.begin(), sizes.end(), other.sizes.begin(), other.sizes.end(),
      [](const SizeRef &a, const SizeRef &b) { return *a <=> *b; });
}

hash_code pumice::hash_value(const Length &length) {
  return hash_combine(length.getTypical(), length.getSizes().size());
}

bool Lengths::isStatic() const {
  return all_of(*this, std::mem_fn(&Length::isStatic));
}

Length Lengths::getProduct() const {
  return std::accumulate(begin(), end(), Length(), std::multiplies());
}

SmallVector<int64_t> Lengths::getTypical() const {
  return map_to_vector(*this, std::mem_fn(&Length::getTypical));
}

hash_code pumice::hash_value(const Lengths &lengths) {
  return hash_combine_range(lengths);
}

int64_t pumice::getSpan(const Lengths &lengths, const Lengths &strides,
                        int64_t (Length::*getValue)() const) {
  int64_t span = 1;
  for (auto [length, stride] : zip_equal(lengths, strides))
    span += std::min(multiply(std::max<int64_t>((length.*getValue)() - 1, 0),
                              (stride.*getValue)()),
                     Length::kMax);
  return span;
}
