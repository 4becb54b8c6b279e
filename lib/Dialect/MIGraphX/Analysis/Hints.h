// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What `rock.size_hints` says of a function's dynamic lengths and strides.

#ifndef PUMICE_LIB_DIALECT_MIGRAPHX_ANALYSIS_HINTS_H
#define PUMICE_LIB_DIALECT_MIGRAPHX_ANALYSIS_HINTS_H

#include "pumice/Dialect/MIGraphX/Analysis/Sizes.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace pumice::migraphx {

struct Hint {
  static constexpr int64_t kMaxDivisor = 1 << 16;

  /// Empty if it gives none.
  std::string name;
  std::optional<int64_t> typical, max;
  int64_t divisor = 1;

  /// Adds what `other` says of the same size.
  void merge(const Hint &other);
};

/// Makes the sizes that a launch gives.
class Hints {
public:
  /// Reports a malformed attribute.
  static FailureOr<Hints> read(func::FuncOp function,
                               ArrayRef<int64_t> typical);

  bool has(StringRef key) const { return hints.contains(key); }
  /// The hint for a key such as `arg0_length1`, which may be an empty one.
  Hint take(StringRef key);
  /// Whether the strides of a buffer such as `arg0` are said to be packed.
  bool takePacked(StringRef key);
  /// Reports a key that nothing has taken.
  LogicalResult checkAllTaken() const;

  /// Adds a size to `given`. `typical` and `max` stand in for what the hint
  /// does not say, and `limit` is the most that it may say.
  FailureOr<Length> give(StringRef key, const Hint &hint, int64_t typical,
                         int64_t max, int64_t limit,
                         SmallVectorImpl<SizeRef> &given);
  /// Whether no hint gave the typical value of the size with this name.
  bool isGuessed(StringRef name) const { return guessed.contains(name); }

  /// On hints that have no effect.
  SmallVector<std::string> remarks;

private:
  explicit Hints(Location loc) : loc(loc) {}
  InFlightDiagnostic complain(StringRef key) const;
  LogicalResult readEntry(StringRef key, Attribute value);

  Location loc;
  llvm::StringMap<Hint> hints;
  llvm::StringSet<> packed, guessed;
  SmallVector<std::string> asked;
  ArrayRef<int64_t> overrides;
};

/// `arg0` or `result1`, for the buffer with this number.
std::string getBufferKey(func::FuncOp function, unsigned buffer);

} // namespace pumice::migraphx

#endif // PUMICE_LIB_DIALECT_MIGRAPHX_ANALYSIS_HINTS_H
