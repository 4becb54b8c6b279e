// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The kinds of problem. Each reads its flags from `line`, and adds its
// arguments, ops and results to `writer`.

#ifndef PUMICE_LIB_DRIVER_GENERATOR_PROBLEMS_H
#define PUMICE_LIB_DRIVER_GENERATOR_PROBLEMS_H

#include "ModuleWriter.h"

namespace pumice::gen {

Error writeGemm(ProblemLine &line, ModuleWriter &writer);
Error writeGemmGemm(ProblemLine &line, ModuleWriter &writer);
Error writeAttention(ProblemLine &line, ModuleWriter &writer);

/// `word` is the line's `conv`, `convfp16` or the like, and may be empty.
Error writeConvolution(StringRef word, ProblemLine &line, ModuleWriter &writer);
Error writeConvGemm(StringRef word, ProblemLine &line, ModuleWriter &writer);

/// The length of a matrix's side or a sequence that the line leaves out.
inline constexpr int64_t kDefaultLength = 256;

/// The types that every kind of problem takes.
inline constexpr StringRef kWideTypes[] = {"f32", "f16", "bf16"};

/// The two operands' types in `text`, which is one type or `A_B`; none if no
/// contraction takes them.
std::optional<std::pair<StringRef, StringRef>>
parseOperandTypes(StringRef text);

/// What a contraction of operands of `type` gives, unless the line says.
StringRef getResultType(StringRef type);

/// The gemm that follows a gemm or a convolution.
struct SecondGemm {
  explicit SecondGemm(ProblemLine &line);

  /// Multiplies `left` by a further argument, and returns the product.
  void write(ModuleWriter &writer, const Tensor &left) const;

  bool transC, transO;
  int64_t width;
};

} // namespace pumice::gen

#endif // PUMICE_LIB_DRIVER_GENERATOR_PROBLEMS_H
