// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A length is a constant times any number of sizes, which are numbers known
// only at launch. Whatever is no product, such as the `(h + 1) / 2` rows that a
// convolution gives, becomes a size of its own. So whether one length divides
// another can be read off them, and that is all that reshapes, fusion and
// vector widths ask.

#ifndef PUMICE_ALGEBRA_LENGTH_H
#define PUMICE_ALGEBRA_LENGTH_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/SmallVector.h"

#include <compare>
#include <memory>
#include <optional>

namespace pumice {

class IndexExpr;
struct Size;
using SizeRef = std::shared_ptr<const Size>;

class Length {
public:
  /// A launch at which a length, a stride or a tensor's elements pass this is
  /// refused, so ranges may assume it.
  static constexpr int64_t kMax = int64_t(1) << 44;

  Length(int64_t factor = 1) : factor(factor) {}
  explicit Length(SizeRef size) : sizes{std::move(size)} {}

  /// The value of `expr`, which has no variables. The caller must see to it
  /// that no launch makes it negative.
  static Length of(const IndexExpr &expr);
  /// Likewise, but the derived sizes in `expr` are not written out. So it can
  /// be computed from them, though less can be proved of it.
  static Length abbreviate(const IndexExpr &expr);
  /// As `of`, but held within [lo, hi].
  static Length clamp(const IndexExpr &expr, int64_t lo, int64_t hi = kMax);

  bool isStatic() const { return sizes.empty(); }
  /// What it is sure to be a multiple of; all of it, if it is static.
  int64_t getFactor() const { return factor; }
  /// In order, and as often as they multiply.
  llvm::ArrayRef<SizeRef> getSizes() const { return sizes; }
  Length withoutFactor() const;

  int64_t getMin() const;
  int64_t getMax() const;
  int64_t getTypical() const;

  Length operator*(const Length &other) const;
  /// None unless the division is exact for all sizes.
  std::optional<Length> divide(const Length &divisor) const;
  Length ceilDiv(int64_t divisor) const;

  std::strong_ordering operator<=>(const Length &other) const;
  bool operator==(const Length &other) const {
    return std::is_eq(*this <=> other);
  }

private:
  int64_t factor = 1;
  llvm::SmallVector<SizeRef, 0> sizes;
};

llvm::hash_code hash_value(const Length &length);

/// The lengths of a tensor's axes. A static shape converts to them.
class Lengths : public llvm::SmallVector<Length, 4> {
public:
  Lengths() = default;
  Lengths(std::initializer_list<Length> lengths) : SmallVector(lengths) {}
  template <typename Range>
    requires std::convertible_to<std::ranges::range_value_t<Range>, Length>
  Lengths(const Range &range) : SmallVector(range.begin(), range.end()) {}

  bool isStatic() const;
  Length getProduct() const;
  llvm::SmallVector<int64_t> getTypical() const;
};

llvm::hash_code hash_value(const Lengths &lengths);

/// The elements of a strided tensor from the first to the last, at the values
/// that `getValue` gives. An empty one counts as having one element, and the
/// result stops soon after Length::kMax.
int64_t getSpan(const Lengths &lengths, const Lengths &strides,
                int64_t (Length::*getValue)() const);

} // namespace pumice

#endif // PUMICE_ALGEBRA_LENGTH_H
