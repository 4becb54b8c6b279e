// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Writes the text of a module with one function. It is text and not IR because
// it is meant to be read and edited, so its values have names.

#ifndef PUMICE_LIB_DRIVER_GENERATOR_MODULEWRITER_H
#define PUMICE_LIB_DRIVER_GENERATOR_MODULEWRITER_H

#include "ProblemLine.h"

#include <string>

namespace pumice::gen {

/// A value: its name in the text, and its `!migraphx.shaped` type.
struct Tensor {
  std::string name;
  Lengths lengths, strides;
  StringRef element;

  int64_t getRank() const { return std::ssize(lengths); }
  std::string getType() const;
};

/// Saturates, far past any valid size.
int64_t multiply(ArrayRef<int64_t> factors);

/// Packed strides, with the axes in `order` from the outermost.
Lengths getStrides(ArrayRef<int64_t> lengths, ArrayRef<int64_t> order);

/// Row-major strides; if `isTransposed`, with the last two axes exchanged.
Lengths getStrides(ArrayRef<int64_t> lengths, bool isTransposed = false);

/// "[1, 2]"
std::string formatList(ArrayRef<int64_t> values);

class ModuleWriter {
public:
  ModuleWriter(bool hasOcpFp8, bool isDynamic)
      : isDynamic(isDynamic), hasOcpFp8(hasOcpFp8) {}

  /// Whether some lengths are to become `?`, so that no literal may have them.
  bool isDynamic;

  /// The arguments, and then the results.
  SmallVector<Tensor, 0> getBuffers() const {
    return llvm::to_vector<0>(llvm::concat<const Tensor>(arguments, results));
  }
  size_t getNumArguments() const { return arguments.size(); }

  /// The dialect's spelling of a type that a line names. `fp8` and `bf8` depend
  /// on the chip.
  StringRef getElement(StringRef name);
  /// Whether it has been asked for one of those.
  bool dependsOnChip() const { return usedChipType; }

  Tensor addArgument(StringRef name, const Lengths &lengths, StringRef element,
                     const Lengths &strides);
  Tensor addMatrix(StringRef name, const Lengths &lengths, StringRef element,
                   bool isTransposed);

  /// For an op's `value` that no other op uses yet.
  Tensor setStrides(const Tensor &value, const Lengths &strides);

  /// Returns `value`, which must be an op's, in memory with these strides.
  void addResult(const Tensor &value, const Lengths &strides);

  /// `migraphx.OP operands {attributes}`.
  Tensor addOp(StringRef op, ArrayRef<Tensor> operands, const Lengths &lengths,
               StringRef element, const Twine &attributes = "");

  /// Its type is that of the last operand.
  Tensor addElementwise(StringRef op, ArrayRef<Tensor> operands);

  /// `op` as it is, or `quant_op` for operands of at most 8 bits. Its elements
  /// are `element` if the op can make those, and else what it sums in.
  Tensor addContraction(StringRef op, ArrayRef<Tensor> operands,
                        const Lengths &lengths, StringRef element,
                        const Twine &attributes = "");
  /// `operands` are the two factors, and then any scales.
  Tensor addDot(ArrayRef<Tensor> operands, StringRef element);

  /// `value` is what stands in `dense<>`.
  Tensor addLiteral(const Twine &value, int64_t length, StringRef element);

  /// 0, 1, 2 and so on, in `si32`.
  Tensor addPositions(int64_t count);

  // These add no op where it would change nothing.
  Tensor convert(const Tensor &value, StringRef element);
  Tensor reshape(const Tensor &value, const Lengths &lengths);
  Tensor broadcast(const Tensor &value, const Lengths &lengths);
  Tensor transpose(const Tensor &value, const Lengths &permutation);
  /// The part of `value` from its start to `ends`.
  Tensor crop(const Tensor &value, const Lengths &ends);

  /// Refuses a tensor that is too large to compile.
  llvm::Expected<std::string> finish(StringRef name,
                                     StringRef attributes) const;

private:
  /// An op's result is typed last, since being returned sets its strides.
  struct Op {
    Tensor result;
    std::string text;
  };

  Tensor append(const Lengths &lengths, StringRef element, const Twine &text);

  bool hasOcpFp8, usedChipType = false;
  SmallVector<Tensor, 0> arguments, results;
  SmallVector<Op, 0> ops;
};

} // namespace pumice::gen

#endif // PUMICE_LIB_DRIVER_GENERATOR_MODULEWRITER_H
