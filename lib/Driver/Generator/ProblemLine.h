// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The flags of one problem. Each kind of problem asks for those that it knows,
// and then calls `finish`, which reports the first bad value or unknown flag.
// Until then a bad value reads as the default.

#ifndef PUMICE_LIB_DRIVER_GENERATOR_PROBLEMLINE_H
#define PUMICE_LIB_DRIVER_GENERATOR_PROBLEMLINE_H

#include "pumice/Support/Error.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"

#include <optional>

namespace pumice::gen {

using llvm::ArrayRef;
using llvm::Error;
using llvm::SmallVector;
using llvm::StringRef;
using llvm::Twine;

using Lengths = SmallVector<int64_t, 6>;

/// The numbers that a flag takes. One below is invalid; one above, unsupported.
struct Range {
  int64_t least = 1, most = int64_t(1) << 32;
};

/// A `name` has no dash. Its other spellings follow it, as in "n batchsize".
class ProblemLine {
public:
  /// Takes `-name value`, `-name=value` and a bare `-name`, also with `--`.
  static llvm::Expected<ProblemLine> parse(ArrayRef<StringRef> words);

  /// Whether the flag is there. That does not make it known.
  bool has(StringRef name) const;

  /// Like `has`, and errors will say that the flag decided the problem's kind.
  bool chooseKindBy(StringRef names);

  std::optional<StringRef> getText(StringRef name);
  StringRef getChoice(StringRef name, ArrayRef<StringRef> choices,
                      StringRef fallback);
  bool getBool(StringRef name);
  int64_t getNumber(StringRef name, int64_t fallback, Range range = {});
  /// Numbers with an x between them; empty without the flag.
  Lengths getNumbers(StringRef name, Range range = {});

  /// What the flag with this first spelling was last read as; 0 if it was not.
  int64_t getLastNumber(StringRef name) const { return read.lookup(name); }
  /// From now on the flag reads as `value`, whatever the line says.
  void setNumber(StringRef name, int64_t value) { forced[name] = value; }

  /// Makes the flags known, whatever their values.
  void ignore(StringRef names);

  /// Keeps the first such failure for `finish`.
  void fail(const Twine &text, FailureKind kind = FailureKind::Invalid);

  /// `problem` is what the line was read as, such as "a gemm".
  Error finish(StringRef problem) const;

private:
  struct Flag {
    StringRef spelling, name;
    std::optional<StringRef> value;
    bool isKnown = false;
  };

  const Flag *take(StringRef name);
  int64_t note(StringRef name, int64_t value);
  std::optional<int64_t> parseNumber(StringRef name, StringRef text,
                                     Range range);

  SmallVector<Flag, 32> flags;
  SmallVector<StringRef, 32> knownNames;
  std::optional<FailureInfo> failure;
  StringRef kindFlag;
  llvm::StringMap<int64_t> read, forced;
};

} // namespace pumice::gen

#endif // PUMICE_LIB_DRIVER_GENERATOR_PROBLEMLINE_H
