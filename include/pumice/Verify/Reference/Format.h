// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What an element type can hold, and what it does to an interval.

#ifndef PUMICE_VERIFY_REFERENCE_FORMAT_H
#define PUMICE_VERIFY_REFERENCE_FORMAT_H

#include "mlir/IR/Value.h"
#include "pumice/Verify/Reference/Interval.h"

namespace pumice::reference {

struct Format {
  bool isFloat = false;
  unsigned bits = 0;
  /// The finite range.
  double lowest = 0, highest = 0;
  /// Of floats: the significant bits, and the exponent of the least normal.
  int precision = 0, minExponent = 0;
  bool hasInfinity = false, hasNaN = false;

  static Format get(mlir::Type elementType);
  /// The format of a strided tensor's elements.
  static Format of(mlir::Value value);

  /// The format that kernels compute this one in: f64 for f64, else f32.
  const Format &getWorking() const;

  /// The largest relative error of one rounding.
  double getUnitRoundoff() const { return std::ldexp(1.0, -precision); }
  double getLeastNormal() const { return std::ldexp(1.0, minExponent); }
  /// The smallest positive value.
  double getTiniest() const {
    return std::ldexp(1.0, minExponent - precision + 1);
  }
  /// Whether every value of `other` is one of this format.
  bool holds(const Format &other) const;

  /// The nearest value, as if exponents had no upper limit.
  double nearest(double value) const;

  /// After a conversion. An integer truncates and saturates. A float that
  /// overflows may be the largest finite value, or else infinity or, where the
  /// format has none, NaN.
  Interval round(const Interval &value) const;

  /// After a conversion that a kernel is free to skip.
  Interval roundOrKeep(Interval value) const;

  /// After a basic op of this type. A float may be left exact by a fused op,
  /// rounded to the working format or rounded to this one. An integer wraps.
  Interval finish(const Interval &exact) const;

  /// After an approximate op that is within `ulps` in the working format, and
  /// may flush a denormal result.
  Interval approximate(const Interval &exact, double ulps) const;

  /// As an instruction that may flush the working format's denormals sees it.
  Interval flushOrKeep(Interval value) const;

  /// The integer of this format that has the low bits of `pattern`.
  double wrap(uint64_t pattern) const;
};

} // namespace pumice::reference

#endif // PUMICE_VERIFY_REFERENCE_FORMAT_H
