// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Gemms, alone or before a second one. A `-trans` flag changes a matrix's
// strides and not its logical shape.

#include "Problems.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::gen;

static constexpr StringRef kFp8Types[] = {"fp8",        "bf8",    "f8E4M3FN",
                                          "f8E4M3FNUZ", "f8E5M2", "f8E5M2FNUZ"};
static constexpr StringRef kFp4 = "f4E2M1FN";

/// How many elements of the depth share a scale.
static constexpr int64_t kScaleRun = 32;

std::optional<std::pair<StringRef, StringRef>>
gen::parseOperandTypes(StringRef text) {
  auto [a, b] = text.contains('_') ? text.split('_') : std::pair(text, text);
  if ((is_contained(kFp8Types, a) && is_contained(kFp8Types, b)) ||
      (a == b && (is_contained(kWideTypes, a) || a == "i8" || a == kFp4)))
    return std::pair(a, b);
  return std::nullopt;
}

StringRef gen::getResultType(StringRef type) {
  if (is_contained(kWideTypes, type))
    return type;
  return type == "i8" ? "i32" : "f32";
}

namespace {
struct Factors {
  explicit Factors(ProblemLine &line)
      : transA(line.getBool("transA")), transB(line.getBool("transB")),
        g(line.getNumber("g", 1)), m(line.getNumber("m", kDefaultLength)),
        n(line.getNumber("n", kDefaultLength)),
        k(line.getNumber("k", kDefaultLength)) {}

  SmallVector<Tensor, 4> write(ModuleWriter &writer, StringRef typeA,
                               StringRef typeB) const {
    return {writer.addMatrix("a", {g, m, k}, writer.getElement(typeA), transA),
            writer.addMatrix("b", {g, k, n}, writer.getElement(typeB), transB)};
  }

  bool transA, transB;
  int64_t g, m, n, k;
};
} // namespace

/// An argument with one scale for each run of `operand` along `axis`, repeated
/// to the operand's lengths.
static Tensor addScales(ModuleWriter &writer, StringRef name,
                        const Tensor &operand, int64_t axis, StringRef element,
                        bool isTransposed) {
  Lengths lengths = operand.lengths;
  lengths[axis] /= kScaleRun;
  Tensor scales = writer.addMatrix(name, lengths, element, isTransposed);
  lengths.insert(lengths.begin() + axis + 1, 1);
  scales = writer.reshape(scales, lengths);
  lengths[axis + 1] = kScaleRun;
  return writer.reshape(writer.broadcast(scales, lengths), operand.lengths);
}

Error gen::writeGemm(ProblemLine &line, ModuleWriter &writer) {
  StringRef type = line.getText("t").value_or("f32");
  auto parsed = parseOperandTypes(type);
  if (!parsed)
    line.fail("-t cannot be '" + type + "'; it takes f32, f16, bf16, i8, " +
              "f4E2M1FN, fp8, bf8, or a pair such as fp8_bf8");
  auto [typeA, typeB] = parsed.value_or(std::pair("f32", "f32"));
  SmallVector<StringRef> resultTypes = to_vector(kWideTypes);
  resultTypes.append({"i32", "i8"});
  append_range(resultTypes, kFp8Types);
  StringRef resultType = writer.getElement(
      line.getChoice("out_datatype", resultTypes, getResultType(typeA)));
  Factors factors(line);
  // rocmlir-gen calls a lone gemm's result C.
  bool transO = line.getBool("transO transC");

  bool isScaled = line.getBool("scaledGemm");
  constexpr StringRef kScaleTypes[] = {"f8E8M0FNU", "f32"};
  StringRef scaleA = line.getChoice("scale_a_dtype", kScaleTypes, "f8E8M0FNU");
  StringRef scaleB = line.getChoice("scale_b_dtype", kScaleTypes, "f8E8M0FNU");
  bool transScaleA = line.getBool("transScaleA");
  bool transScaleB = line.getBool("transScaleB");
  if (isScaled && (typeA != kFp4 || factors.k % kScaleRun != 0))
    line.fail("-scaledGemm needs -t f4E2M1FN, and a -k that 32 divides",
              FailureKind::Unsupported);
  if (!isScaled &&
      (transScaleA || transScaleB || line.has("scale_a_dtype scale_b_dtype")))
    line.fail("the line describes scales, but lacks -scaledGemm; add it");
  if (Error error = line.finish("a gemm"))
    return error;

  SmallVector<Tensor, 4> operands = factors.write(writer, typeA, typeB);
  if (isScaled)
    operands.append(
        {addScales(writer, "scale_a", operands[0], 2, scaleA, transScaleA),
         addScales(writer, "scale_b", operands[1], 1, scaleB, transScaleB)});
  Tensor product =
      writer.convert(writer.addDot(operands, resultType), resultType);
  writer.addResult(product, getStrides(product.lengths, transO));
  return Error::success();
}

SecondGemm::SecondGemm(ProblemLine &line)
    : transC(line.getBool("transC")), transO(line.getBool("transO")),
      width(line.getNumber("gemmO", 1)) {}

void SecondGemm::write(ModuleWriter &writer, const Tensor &left) const {
  Tensor right = writer.addMatrix(
      "c", {left.lengths[0], left.lengths[2], width}, left.element, transC);
  Tensor product = writer.addDot({left, right}, left.element);
  writer.addResult(product, getStrides(product.lengths, transO));
}

Error gen::writeGemmGemm(ProblemLine &line, ModuleWriter &writer) {
  StringRef type = line.getChoice("t", kWideTypes, "f32");
  Factors factors(line);
  SecondGemm second(line);
  if (Error error = line.finish("a gemm+gemm"))
    return error;
  second.write(writer, writer.addDot(factors.write(writer, type, type), type));
  return Error::success();
}
