// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A size is a number that is known only at launch, and is never negative.
// Either the launch gives it, or it is derived from others.

#ifndef PUMICE_ALGEBRA_SIZE_H
#define PUMICE_ALGEBRA_SIZE_H

#include "pumice/Algebra/IndexExpr.h"

#include <string>

namespace pumice {

struct Size {
  /// The longest dynamic length. Two positions then add up within an i32.
  static constexpr int64_t kMaxLength = int64_t(1) << 30;
  /// Past this many terms a definition would take too long to work with.
  static constexpr int64_t kMaxTerms = 1000;

  /// Empty if it is derived.
  std::string name;
  /// Of a derived size: an expression in other sizes.
  IndexExpr definition = 0;
  IndexRange range = {0, kMaxLength};
  /// What estimates take it to be.
  int64_t typical = 0;
  /// Of a given size: what each launch must make it a multiple of.
  int64_t divisor = 1;
  /// Whether the definition may leave the range, and must be held within it.
  bool isClamped = false;
  /// Of the definition, with those of its sizes written out.
  int64_t numTerms = 1;

  static SizeRef give(std::string name, int64_t max, int64_t typical,
                      int64_t divisor);
  static SizeRef derive(const IndexExpr &definition,
                        std::optional<IndexRange> clamp = std::nullopt);

  bool isGiven() const { return !name.empty(); }
  std::strong_ordering operator<=>(const Size &other) const;
};

/// The value of a given size, with its divisor as the factor.
Length getLength(const SizeRef &given);

/// Whether `name` may name a size: a C identifier that means nothing else in an
/// index map or a formula.
bool isSizeName(llvm::StringRef name);

/// Adds the sizes in `expr` that `sizes` lacks, each after those that it is
/// derived from.
void collectSizes(const IndexExpr &expr, llvm::SmallVectorImpl<SizeRef> &sizes);

/// An expression with no variables, in the syntax of Support/Formula.h.
std::string toFormula(const IndexExpr &expr);

} // namespace pumice

#endif // PUMICE_ALGEBRA_SIZE_H
