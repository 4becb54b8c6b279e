// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The set of values that a correct kernel may hold for one element.
//
// No fixed tolerance survives `floor`, `greater` or `quantizelinear`: an error
// of one ulp before them is a whole step after. So the reference carries bounds
// through every op. Rounding is monotone, which keeps that simple: to round a
// set, round its two ends.

#ifndef PUMICE_VERIFY_REFERENCE_INTERVAL_H
#define PUMICE_VERIFY_REFERENCE_INTERVAL_H

#include <algorithm>
#include <cmath>
#include <limits>

namespace pumice::reference {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The numbers in [lo, hi], which may be infinite, and perhaps NaN. The sign of
/// a zero is not tracked. With lo > hi there are no numbers.
struct Interval {
  double lo = kInfinity, hi = -kInfinity;
  bool mayBeNaN = false;

  static Interval nan() { return {kInfinity, -kInfinity, true}; }
  static Interval anything() { return {-kInfinity, kInfinity, true}; }
  static Interval point(double value) {
    return std::isnan(value) ? nan() : Interval{value, value};
  }

  bool hasNumbers() const { return lo <= hi; }
  bool isPoint() const { return lo == hi && !mayBeNaN; }
  bool is(double value) const { return isPoint() && lo == value; }
  bool isFinite() const {
    return !mayBeNaN && lo > -kInfinity && hi < kInfinity;
  }
  bool contains(double value) const {
    return std::isnan(value) ? mayBeNaN : lo <= value && value <= hi;
  }
  /// The largest absolute value.
  double getMagnitude() const { return std::max(-lo, hi); }

  void include(double value) { include(point(value)); }
  void include(const Interval &other) {
    lo = std::min(lo, other.lo);
    hi = std::max(hi, other.hi);
    mayBeNaN |= other.mayBeNaN;
  }

  /// Lets a value below `leastNormal` in magnitude be zero instead.
  Interval flushOrKeep(double leastNormal) const {
    Interval result = *this;
    if (lo < leastNormal && hi > -leastNormal)
      result.include(0);
    return result;
  }

  /// Lets each finite end be off by `relative` of itself plus `absolute`.
  Interval widen(double relative, double absolute = 0) const {
    auto slack = [&](double end) {
      return std::isinf(end) ? 0 : std::abs(end) * relative + absolute;
    };
    return {lo - slack(lo), hi + slack(hi), mayBeNaN};
  }
};

// Unrounded arithmetic, with IEEE 754's infinities and NaNs.

inline Interval operator-(const Interval &a) {
  return {-a.hi, -a.lo, a.mayBeNaN};
}
Interval operator+(const Interval &a, const Interval &b);
Interval operator*(const Interval &a, const Interval &b);
Interval operator/(const Interval &a, const Interval &b);
inline Interval operator-(const Interval &a, const Interval &b) {
  return a + -b;
}

/// These two give NaN if either operand is.
Interval maximum(const Interval &a, const Interval &b);
Interval minimum(const Interval &a, const Interval &b);

} // namespace pumice::reference

#endif // PUMICE_VERIFY_REFERENCE_INTERVAL_H
