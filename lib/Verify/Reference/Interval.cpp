// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Verify/Reference/Interval.h"

using namespace pumice;
using namespace pumice::reference;

/// Bounds a function that is monotone in each operand.
template <typename Function>
static Interval atCorners(const Interval &a, const Interval &b, Function f) {
  if (!a.hasNumbers() || !b.hasNumbers())
    return Interval::nan();
  Interval result;
  result.mayBeNaN = a.mayBeNaN || b.mayBeNaN;
  for (double x : {a.lo, a.hi})
    for (double y : {b.lo, b.hi})
      result.include(f(x, y));
  return result;
}

Interval reference::operator+(const Interval &a, const Interval &b) {
  if (a.isFinite() && b.isFinite())
    return {a.lo + b.lo, a.hi + b.hi};
  return atCorners(a, b, [](double x, double y) { return x + y; });
}

Interval reference::operator*(const Interval &a, const Interval &b) {
  Interval result = atCorners(a, b, [](double x, double y) { return x * y; });
  // The corners miss a zero that meets an infinity, or the numbers between two.
  auto meetZero = [&](const Interval &zero, const Interval &other) {
    if (!zero.contains(0) || !other.hasNumbers())
      return;
    result.mayBeNaN |= std::isinf(other.getMagnitude());
    if (other.lo < other.hi)
      result.include(0);
  };
  meetZero(a, b);
  meetZero(b, a);
  return result;
}

Interval reference::operator/(const Interval &a, const Interval &b) {
  if (!a.hasNumbers() || !b.hasNumbers() || (a.is(0) && b.is(0)))
    return Interval::nan();
  if (b.contains(0))
    return {-kInfinity, kInfinity,
            a.contains(0) || !a.isFinite() || b.mayBeNaN};
  Interval result = atCorners(a, b, [](double x, double y) { return x / y; });
  if (a.lo < a.hi && std::isinf(b.getMagnitude()))
    result.include(0);
  return result;
}

Interval reference::maximum(const Interval &a, const Interval &b) {
  if (!a.hasNumbers() || !b.hasNumbers())
    return Interval::nan();
  return {std::max(a.lo, b.lo), std::max(a.hi, b.hi), a.mayBeNaN || b.mayBeNaN};
}

Interval reference::minimum(const Interval &a, const Interval &b) {
  return -maximum(-a, -b);
}
