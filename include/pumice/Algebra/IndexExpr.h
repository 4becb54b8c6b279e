// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Integer expressions over bounded variables, kept in a normal form.
//
// An expression is a constant plus a sum of atoms with coefficients. An atom is
// a variable, or the quotient or remainder of an expression by a constant.
// Every variable carries its extent, so each operation simplifies by range as
// it goes, which MLIR's affine expressions do not. With i < 8 and j < 4:
//
//     (4 * i + j) / 4                      is  i
//     (4 * i + j) % 8                      is  4 * (i % 2) + j
//     3 * ((4 * i + j) / 3) + (4 * i + j) % 3   is  4 * i + j
//
// The last rule is why a reshape and its inverse cancel.
//
// Extents, factors and divisors may also be dynamic lengths (Length.h). Their
// sizes are no variables: substitution leaves them, and evaluation takes their
// typical values.

#ifndef PUMICE_ALGEBRA_INDEXEXPR_H
#define PUMICE_ALGEBRA_INDEXEXPR_H

#include "pumice/Algebra/Length.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/raw_ostream.h"

#include <compare>
#include <memory>

namespace pumice {

/// A closed interval.
struct IndexRange {
  int64_t lo, hi;
};

/// A set of variables, one bit each.
using VariableSet = uint64_t;
inline constexpr unsigned kMaxVariables = 64;

inline VariableSet variableBit(unsigned id) { return VariableSet(1) << id; }

/// The variables below `count`.
inline VariableSet firstVariables(unsigned count) {
  return count < kMaxVariables ? variableBit(count) - 1 : ~VariableSet(0);
}

class IndexExpr {
public:
  struct Atom;
  struct Term {
    std::shared_ptr<const Atom> atom;
    int64_t coefficient;

    /// The term is the product of these two. The base is an atom or 1.
    IndexExpr getBase() const;
    Length getFactor() const;
    /// The number of the base, if that is a variable.
    std::optional<unsigned> getVariable() const;
  };

  IndexExpr(int64_t constant = 0) : constant(constant) {}
  IndexExpr(const Term &term) : terms{term} {}
  IndexExpr(const Length &length);

  /// A variable in [0, extent).
  static IndexExpr variable(unsigned id, int64_t extent);
  static IndexExpr variable(unsigned id, const Length &extent);

  IndexExpr operator+(const IndexExpr &other) const;
  IndexExpr operator-(const IndexExpr &other) const;
  IndexExpr operator*(int64_t factor) const;
  IndexExpr floorDiv(int64_t divisor) const;
  IndexExpr mod(int64_t divisor) const;

  IndexExpr operator*(const Length &length) const;
  /// Where a dynamic divisor is 0 or the dividend negative, these two give some
  /// value.
  IndexExpr floorDiv(const Length &divisor) const;
  IndexExpr mod(const Length &divisor) const;

  llvm::ArrayRef<Term> getTerms() const { return terms; }
  int64_t getConstant() const { return constant; }
  bool isConstant() const { return terms.empty(); }
  /// Whether it has a size, or a variable whose extent has one.
  bool isDynamic() const;
  /// Null unless the expression is just one atom.
  const Atom *getOnlyAtom() const;
  /// None unless the expression is just a constant times any sizes.
  std::optional<Length> getAsLength() const;
  IndexExpr withoutConstant() const;
  /// The constant, and the terms that have only sizes.
  IndexExpr withoutVariables() const;

  /// The terms that `keep` accepts, without the constant.
  IndexExpr filter(llvm::function_ref<bool(const Term &)> keep) const;

  IndexRange getRange() const;
  /// As `getRange`, but it takes the time to see that `i - n` is negative if n
  /// is the extent of i.
  IndexRange getTightRange() const;
  /// An expression in the sizes alone that this one never exceeds.
  IndexExpr getGreatest() const;
  /// With each derived size that stands alone replaced by its definition.
  IndexExpr expand() const;
  VariableSet getVariables() const;

  /// The coefficient of the variable itself, outside quotients and remainders.
  int64_t getCoefficient(unsigned id) const;

  /// Likewise, where sizes may multiply it.
  Length getStride(unsigned id) const;
  /// The greatest common divisor of the coefficients; 0 if there are none.
  int64_t getCoefficientGcd() const;

  /// Replaces variable i by `values[i]`.
  IndexExpr substitute(llvm::ArrayRef<IndexExpr> values) const;
  int64_t evaluate(llvm::ArrayRef<int64_t> values) const;

  /// Visits every atom, nested ones too.
  void walk(llvm::function_ref<void(const Atom &)> visit) const;

  /// Prints affine syntax. Variables from `numDims` on are symbols.
  /// A derived size is named by its place among those in `sizes`.
  void print(llvm::raw_ostream &os, unsigned numDims = kMaxVariables,
             llvm::ArrayRef<SizeRef> sizes = {}) const;

  std::strong_ordering operator<=>(const IndexExpr &other) const;
  bool operator==(const IndexExpr &other) const {
    return std::is_eq(*this <=> other);
  }

private:
  IndexExpr plus(const IndexExpr &other) const;
  bool containsTerms(const IndexExpr &part) const;
  bool recombineOnce();
  bool recombineAtSizes();
  /// The product of an atom's limit and a factor. The greatest sizes of
  /// a tensor need not occur together, so it stops short of an overflow.
  static int64_t scaleLimit(int64_t limit, int64_t factor);

  /// Sorted by atom, with no zero coefficient.
  llvm::SmallVector<Term, 3> terms;
  int64_t constant = 0;
};

struct IndexExpr::Atom {
  enum class Kind : uint8_t {
    Variable,
    /// Of `dividend` by `parameter`.
    Quotient,
    Remainder,
    /// Of `dividend` by `length`.
    SizeQuotient,
    SizeRemainder,
    /// Of `dividend`, which is another atom or 1, and `length`.
    Product,
  };

  Kind kind;
  /// The number of a variable, or the divisor.
  int64_t parameter;
  /// Never negative, so that code can divide it unsigned.
  IndexExpr dividend;
  IndexRange range;
  VariableSet variables;
  /// The dynamic extent of a variable, or else sizes with no factor.
  Length length = {};
  bool isDynamic = false;

  bool isVariable() const { return kind == Kind::Variable; }
  bool isQuotient() const {
    return kind == Kind::Quotient || kind == Kind::SizeQuotient;
  }
  /// Of a variable.
  Length getExtent() const { return length.isStatic() ? range.hi + 1 : length; }
  /// Of a quotient or a remainder.
  Length getDivisor() const { return length.isStatic() ? parameter : length; }
};

llvm::hash_code hash_value(const IndexExpr &expr);

/// The row-major position of `coordinates` in `shape`, and the reverse. The
/// outermost coordinate is not wrapped, so it shows a position out of range.
IndexExpr linearize(llvm::ArrayRef<IndexExpr> coordinates,
                    const Lengths &shape);
llvm::SmallVector<IndexExpr> delinearize(const IndexExpr &position,
                                         const Lengths &shape);

/// Variable i with extent `shape[i]`, for each i.
llvm::SmallVector<IndexExpr> getVariables(const Lengths &shape);

} // namespace pumice

#endif // PUMICE_ALGEBRA_INDEXEXPR_H
