// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// softmax(Q K * scale + bias) V, spelt as MIGraphX spells it. As in rocMLIR,
// nothing divides the scores by the root of the head's width.
//
// Tensors are [batch, heads, rows, columns]. Under `-split_kv`, the parts of
// the keys are one more axis after the heads, and each has its own result.

#include "Problems.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::gen;

/// A mask lists the positions of its queries and keys in literals.
static constexpr int64_t kMaxMaskedLength = 1 << 22;

namespace {
class Attention {
public:
  Attention(ProblemLine &line, ModuleWriter &writer);

  void write();

private:
  void check(ProblemLine &line) const;
  Tensor splitKeys(const Tensor &value, int64_t axis);
  Tensor addKeysOrValues(StringRef name, StringRef element, int64_t rows,
                         int64_t columns, bool isTransposed, int64_t keyAxis);
  Tensor addScores(const Tensor &q, const Tensor &k);
  Tensor addPositions(const Tensor &scores, bool ofQueries);
  Tensor maskGreater(const Tensor &scores, const Tensor &a, const Tensor &b);
  Tensor mask(Tensor scores);

  ModuleWriter &writer;
  /// With `-t i8` only Q and K are integers, and all else is f16.
  StringRef type, floatType;
  bool transQ, transK, transV, transO, isCausal, returnsLse;
  int64_t parts, lookBack, heads, keyHeads, batch, queries, keys, depth, width;
  bool hasScale, hasBias, transBias;
};
} // namespace

Attention::Attention(ProblemLine &line, ModuleWriter &writer)
    : writer(writer), type(writer.getElement(line.getChoice(
                          "t", {"f32", "f16", "bf16", "i8"}, "f32"))),
      floatType(type == "si8" ? "f16" : type), transQ(line.getBool("transQ")),
      transK(line.getBool("transK")), transV(line.getBool("transV")),
      transO(line.getBool("transO")), isCausal(line.getBool("causal")),
      returnsLse(line.getBool("return_lse")),
      parts(line.getNumber("split_kv", 1)),
      lookBack(line.getNumber("sliding_window_look_back", -1,
                              {-1, kMaxMaskedLength})),
      heads(line.getNumber("num_heads_q", 1)),
      keyHeads(line.getNumber("num_heads_kv", 1)),
      batch(line.getNumber("g", 1)),
      queries(line.getNumber("seq_len_q", kDefaultLength)),
      keys(line.getNumber("seq_len_k", queries)),
      depth(line.getNumber("head_dim_qk", 64)),
      width(line.getNumber("head_dim_v", depth)),
      hasScale(line.getBool("with-attn-scale")),
      hasBias(line.getBool("with-attn-bias")),
      transBias(line.getBool("transBias")) {
  check(line);
}

void Attention::check(ProblemLine &line) const {
  if (heads % keyHeads != 0)
    line.fail("-num_heads_q must be a multiple of -num_heads_kv");
  if (transBias && !hasBias)
    line.fail("-transBias needs -with-attn-bias");
  if (lookBack == 0)
    line.fail("-sliding_window_look_back must be positive, or -1 for none");
  if (parts > 1 && !returnsLse)
    line.fail("-split_kv needs -return_lse, by which its parts are merged");
  bool isMasked = isCausal || lookBack > 0;
  if (parts > 1 && (isMasked || keys % parts != 0))
    line.fail("-split_kv must divide -seq_len_k, and takes no mask, which "
              "could leave a part with no key; use -split_kv 1",
              FailureKind::Unsupported);
  if (isMasked && !writer.isDynamic &&
      std::max(queries, keys) > kMaxMaskedLength)
    line.fail("with a mask, the limit of a sequence's length is " +
                  Twine(kMaxMaskedLength),
              FailureKind::Unsupported);
}

/// Moves the parts of the keys, which run along `axis`, behind the heads.
Tensor Attention::splitKeys(const Tensor &value, int64_t axis) {
  if (parts == 1)
    return value;
  Lengths lengths = value.lengths;
  lengths[axis] /= parts;
  lengths.insert(lengths.begin() + axis, parts);
  Tensor split = writer.reshape(value, lengths);
  return axis == 2 ? split : writer.transpose(split, {0, 1, 3, 2, 4});
}

/// Neighbouring query heads share one head of keys and values.
Tensor Attention::addKeysOrValues(StringRef name, StringRef element,
                                  int64_t rows, int64_t columns,
                                  bool isTransposed, int64_t keyAxis) {
  Tensor value = writer.addMatrix(name, {batch, keyHeads, rows, columns},
                                  element, isTransposed);
  if (heads != keyHeads) {
    value = writer.reshape(value, {batch, keyHeads, 1, rows, columns});
    value = writer.broadcast(
        value, {batch, keyHeads, heads / keyHeads, rows, columns});
    value = writer.reshape(value, {batch, heads, rows, columns});
  }
  return splitKeys(value, keyAxis);
}

/// In f32, and before any mask.
Tensor Attention::addScores(const Tensor &q, const Tensor &k) {
  Tensor scores = writer.addDot({q, k}, type);
  auto apply = [&](StringRef op, const Tensor &operand, StringRef element) {
    scores = writer.addElementwise(
        op,
        {writer.convert(scores, element),
         writer.broadcast(writer.convert(operand, element), scores.lengths)});
  };
  if (type != floatType) {
    apply("sub", writer.addArgument("quant_bias", {1}, type, {1}), "si32");
    apply("mul", writer.addArgument("quant_scale", {1}, floatType, {1}), "f32");
  }
  auto addOperand = [&](StringRef name, bool isTransposed) {
    return splitKeys(writer.addMatrix(name, {batch, heads, queries, keys},
                                      floatType, isTransposed),
                     3);
  };
  if (hasScale)
    apply("mul", addOperand("scale", false), "f32");
  if (hasBias)
    apply("add", addOperand("bias", transBias), "f32");
  return writer.convert(scores, "f32");
}

/// For each score, the number of its query or of its key.
Tensor Attention::addPositions(const Tensor &scores, bool ofQueries) {
  int64_t count = ofQueries ? queries : keys;
  Tensor positions = writer.addPositions(count);
  if (ofQueries)
    positions = writer.reshape(positions, {count, 1});
  return writer.broadcast(positions, scores.lengths);
}

/// `scores`, but minus infinity where `a` is greater than `b`.
Tensor Attention::maskGreater(const Tensor &scores, const Tensor &a,
                              const Tensor &b) {
  Tensor isMasked =
      writer.convert(writer.addElementwise("greater", {a, b}), "si8");
  Tensor lowest = writer.broadcast(writer.addLiteral("0xFF800000", 1, "f32"),
                                   scores.lengths);
  return writer.addElementwise("where", {isMasked, lowest, scores});
}

Tensor Attention::mask(Tensor scores) {
  if (!isCausal && lookBack < 0)
    return scores;
  Tensor key = addPositions(scores, /*ofQueries=*/false);
  if (isCausal)
    scores = maskGreater(scores, key, addPositions(scores, /*ofQueries=*/true));
  if (lookBack < 0)
    return scores;
  Tensor last = writer.reshape(
      writer.addArgument("last_key", {batch}, "si32", {1}), {batch, 1, 1, 1});
  Tensor first = writer.addElementwise(
      "add",
      {last, writer.broadcast(writer.addLiteral(Twine(-lookBack), 1, "si32"),
                              last.lengths)});
  scores = maskGreater(scores, writer.broadcast(first, scores.lengths), key);
  return maskGreater(scores, key, writer.broadcast(last, scores.lengths));
}

void Attention::write() {
  Tensor q =
      writer.addMatrix("q", {batch, heads, queries, depth}, type, transQ);
  if (parts > 1)
    q = writer.broadcast(writer.reshape(q, {batch, heads, 1, queries, depth}),
                         {batch, heads, parts, queries, depth});
  Tensor k = addKeysOrValues("k", type, depth, keys, transK, 3);
  Tensor v = addKeysOrValues("v", floatType, keys, width, transV, 2);
  Tensor scores = mask(addScores(q, k));

  Lengths rows = scores.lengths;
  rows.back() = 1;
  std::string axes = "axes = " + formatList(scores.getRank() - 1);
  Tensor max = writer.addOp("reduce_max", scores, rows, "f32", axes);
  Tensor powers = writer.addElementwise(
      "exp", writer.addElementwise(
                 "sub", {scores, writer.broadcast(max, scores.lengths)}));
  Tensor sum = writer.addOp("reduce_sum", powers, rows, "f32", axes);
  Tensor weights = writer.addElementwise(
      "div", {powers, writer.broadcast(sum, scores.lengths)});
  Tensor output =
      writer.addDot({writer.convert(weights, floatType), v}, floatType);
  writer.addResult(output, getStrides(output.lengths, transO));
  if (!returnsLse)
    return;
  Tensor lse =
      writer.addElementwise("add", {max, writer.addElementwise("log", sum)});
  writer.addResult(writer.convert(lse, floatType), getStrides(rows));
}

Error gen::writeAttention(ProblemLine &line, ModuleWriter &writer) {
  Attention attention(line, writer);
  if (Error error = line.finish("attention"))
    return error;
  attention.write();
  return Error::success();
}
