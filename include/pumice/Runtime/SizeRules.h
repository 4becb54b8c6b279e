// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// How the launch of a dynamic kernel follows from its sizes.

#ifndef PUMICE_RUNTIME_SIZERULES_H
#define PUMICE_RUNTIME_SIZERULES_H

#include "pumice/Support/Formula.h"

namespace pumice {

struct LaunchFile;

struct SizeRules {
  struct Size {
    /// That of its argument.
    std::string name;
    int64_t max = 0, divisor = 1;
    /// Of a stride: its value in a packed tensor.
    std::optional<Formula> packed = std::nullopt;
  };
  /// In elements.
  struct Array {
    std::vector<Formula> lengths, strides;
  };
  struct Buffer : Array {
    uint32_t elementBits = 8;
  };
  struct Condition {
    Formula value;
    int64_t min = 0, max = 0;
    std::string reason;
    /// Whether other values are valid, but unsupported.
    bool isLimit = false;
  };

  std::vector<Size> sizes;
  Formula grid;
  /// One for each input and output, and one for each tensor map.
  std::vector<Buffer> buffers;
  std::vector<Array> tensorMaps;
  std::vector<Condition> conditions;
  std::optional<Formula> operations;

  std::vector<std::string> getNames() const;
};

/// In place of a size: for a stride its packed value, and for a length the
/// value that the launch file has.
inline constexpr int64_t kDefaultSize = -1;

/// What someone says of a size, or of any length or stride of a buffer by a
/// name such as `arg0_length1`.
struct NamedSize {
  std::string name;
  int64_t value;
  /// For messages.
  std::string source;
};

/// Reads words such as `rows=100`.
llvm::Expected<std::vector<NamedSize>>
parseSizes(llvm::ArrayRef<std::string> words);

/// For a name such as `arg0_length1`, the size of a dynamic `file` that it is,
/// or else its formula. Any other name stays as it is.
llvm::StringRef getSizeName(const LaunchFile &file, llvm::StringRef name);

/// Those that `file` describes the launch at.
std::vector<int64_t> getSizes(const LaunchFile &file);

/// The launch at these values, one for each size. It refuses those that
/// contradict each other or a hint. If the grid is 0, there is nothing to run.
llvm::Expected<LaunchFile> bindSizes(const LaunchFile &file,
                                     llvm::ArrayRef<int64_t> values);
/// Likewise, with defaults for the sizes that are not named. With none named,
/// all stay as `file` has them.
llvm::Expected<LaunchFile> bindNamedSizes(const LaunchFile &file,
                                          llvm::ArrayRef<NamedSize> sizes);
/// For the words of `parseSizes`.
llvm::Expected<LaunchFile> bindNamedSizes(const LaunchFile &file,
                                          llvm::ArrayRef<std::string> words);

} // namespace pumice

#endif // PUMICE_RUNTIME_SIZERULES_H
