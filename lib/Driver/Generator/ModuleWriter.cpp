// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ModuleWriter.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::gen;

static constexpr StringLiteral kShaped = "!migraphx.shaped";

std::string Tensor::getType() const {
  return formatv("<{0:$[x]}x{1}, {2:$[x]}>", iterator_range(lengths), element,
                 iterator_range(strides));
}

static std::string getFullType(const Tensor &value) {
  return kShaped.str() + value.getType();
}

int64_t gen::multiply(ArrayRef<int64_t> factors) {
  uint64_t product = 1;
  for (int64_t factor : factors)
    product = SaturatingMultiply<uint64_t>(product, factor);
  return static_cast<int64_t>(std::min(product, uint64_t(1) << 62));
}

Lengths gen::getStrides(ArrayRef<int64_t> lengths, ArrayRef<int64_t> order) {
  Lengths strides(lengths.size());
  int64_t stride = 1;
  for (int64_t axis : reverse(order)) {
    strides[axis] = stride;
    stride = multiply({stride, lengths[axis]});
  }
  return strides;
}

Lengths gen::getStrides(ArrayRef<int64_t> lengths, bool isTransposed) {
  Lengths order = to_vector(seq<int64_t>(std::ssize(lengths)));
  if (isTransposed)
    std::swap(order.end()[-1], order.end()[-2]);
  return getStrides(lengths, order);
}

std::string gen::formatList(ArrayRef<int64_t> values) {
  return formatv("[{0}]", iterator_range(values));
}

StringRef ModuleWriter::getElement(StringRef name) {
  usedChipType |= name == "fp8" || name == "bf8";
  return StringSwitch<StringRef>(name)
      .Case("i8", "si8")
      .Case("i32", "si32")
      .Case("fp8", hasOcpFp8 ? "f8E4M3FN" : "f8E4M3FNUZ")
      .Case("bf8", hasOcpFp8 ? "f8E5M2" : "f8E5M2FNUZ")
      .Default(name);
}

Tensor ModuleWriter::addArgument(StringRef name, const Lengths &lengths,
                                 StringRef element, const Lengths &strides) {
  arguments.push_back({("%" + name).str(), lengths, strides, element});
  return arguments.back();
}

Tensor ModuleWriter::addMatrix(StringRef name, const Lengths &lengths,
                               StringRef element, bool isTransposed) {
  return addArgument(name, lengths, element, getStrides(lengths, isTransposed));
}

Tensor ModuleWriter::setStrides(const Tensor &value, const Lengths &strides) {
  Op *op =
      find_if(ops, [&](const Op &op) { return op.result.name == value.name; });
  op->result.strides = strides;
  return op->result;
}

void ModuleWriter::addResult(const Tensor &value, const Lengths &strides) {
  results.push_back(setStrides(value, strides));
}

Tensor ModuleWriter::append(const Lengths &lengths, StringRef element,
                            const Twine &text) {
  Tensor result{"%" + utostr(ops.size()), lengths, getStrides(lengths),
                element};
  ops.push_back({result, text.str()});
  return result;
}

Tensor ModuleWriter::addOp(StringRef op, ArrayRef<Tensor> operands,
                           const Lengths &lengths, StringRef element,
                           const Twine &attributes) {
  SmallVector<std::string> names, types;
  bool isScaled = op == "quant_dot" && operands.size() == 4;
  for (auto [index, operand] :
       enumerate(operands.drop_back(isScaled ? 2 : 0))) {
    names.push_back(operand.name);
    types.push_back(operand.getType());
    if (isScaled) {
      names.back() += " scaled by " + operands[index + 2].name;
      types.back() += " scaled by " + getFullType(operands[index + 2]);
    }
  }
  std::string dictionary = attributes.str();
  if (!dictionary.empty())
    dictionary = " {" + dictionary + "}";
  return append(lengths, element,
                formatv("{0} {1}{2}\n      : {3} {4}", op, join(names, ", "),
                        dictionary, join(types, ", "),
                        op == "convert" ? "to" : "->"));
}

Tensor ModuleWriter::addElementwise(StringRef op, ArrayRef<Tensor> operands) {
  return addOp(op, operands, operands.back().lengths, operands.back().element);
}

Tensor ModuleWriter::addContraction(StringRef op, ArrayRef<Tensor> operands,
                                    const Lengths &lengths, StringRef element,
                                    const Twine &attributes) {
  StringRef given = operands[0].element;
  bool isQuantized = given != "f32" && given != "f16" && given != "bf16";
  StringRef made = given == "si8"                     ? "si32"
                   : !isQuantized && given == element ? element
                                                      : "f32";
  return addOp(((isQuantized ? "quant_" : "") + op).str(), operands, lengths,
               made, attributes);
}

Tensor ModuleWriter::addDot(ArrayRef<Tensor> operands, StringRef element) {
  Lengths lengths = operands[0].lengths;
  lengths.back() = operands[1].lengths.back();
  return addContraction("dot", operands, lengths, element);
}

Tensor ModuleWriter::addLiteral(const Twine &value, int64_t length,
                                StringRef element) {
  return append({length}, element,
                formatv("literal(dense<{0}> : tensor<{1}x{2}>) :", value,
                        length, element));
}

Tensor ModuleWriter::addPositions(int64_t count) {
  if (isDynamic)
    return append({count}, "si32", "iota {axis = 0} :");
  std::vector<uint8_t> bytes(4 * count);
  for (int64_t position : seq(count))
    support::endian::write32le(&bytes[4 * position], position);
  return addLiteral("\"0x" + toHex(bytes) + "\"", count, "si32");
}

Tensor ModuleWriter::convert(const Tensor &value, StringRef element) {
  if (value.element == element)
    return value;
  return addOp("convert", value, value.lengths, element);
}

Tensor ModuleWriter::reshape(const Tensor &value, const Lengths &lengths) {
  if (value.lengths == lengths)
    return value;
  return addOp("reshape", value, lengths, value.element,
               "dims = " + formatList(lengths));
}

Tensor ModuleWriter::broadcast(const Tensor &value, const Lengths &lengths) {
  if (value.lengths == lengths)
    return value;
  addOp("multibroadcast", value, lengths, value.element,
        "out_lens = " + formatList(lengths));
  // Where the rank grows, zero strides say which axes are new.
  Tensor &result = ops.back().result;
  fill(result.strides, 0);
  for (auto [stride, old, length] :
       zip(reverse(result.strides), reverse(value.strides),
           reverse(value.lengths)))
    stride = length == 1 ? 0 : old;
  return result;
}

Tensor ModuleWriter::transpose(const Tensor &value,
                               const Lengths &permutation) {
  if (is_sorted(permutation))
    return value;
  auto permute = [&](const Lengths &values) {
    return map_to_vector<6>(permutation,
                            [&](int64_t axis) { return values[axis]; });
  };
  addOp("transpose", value, permute(value.lengths), value.element,
        "permutation = " + formatList(permutation));
  ops.back().result.strides = permute(value.strides);
  return ops.back().result;
}

Tensor ModuleWriter::crop(const Tensor &value, const Lengths &ends) {
  if (value.lengths == ends)
    return value;
  return addOp("slice", value, ends, value.element,
               formatv("axes = {0}, ends = {1}, starts = {2}",
                       formatList(to_vector(seq(value.getRank()))),
                       formatList(ends), formatList(Lengths(ends.size(), 0))));
}

static Error checkSize(const Tensor &value) {
  constexpr int64_t kMaxBits = 44;
  if (multiply(value.lengths) <= int64_t(1) << kMaxBits)
    return Error::success();
  return unsupported(formatv("the problem has a tensor of {0:$[x]} elements, "
                             "but the limit is 2^{1}; make it smaller",
                             iterator_range(value.lengths), kMaxBits));
}

Expected<std::string> ModuleWriter::finish(StringRef name,
                                           StringRef attributes) const {
  std::string text;
  raw_string_ostream os(text);
  os << "func.func @" << name << "(";
  ListSeparator comma(",");
  for (const Tensor &argument : arguments) {
    if (Error error = checkSize(argument))
      return error;
    os << comma << "\n    " << argument.name << ": " << getFullType(argument);
  }
  std::string types = join(map_range(results, getFullType), ", ");
  os << ")\n    -> " << (results.size() == 1 ? types : "(" + types + ")")
     << "\n    attributes {" << attributes << "} {\n";
  for (const Op &op : ops) {
    if (Error error = checkSize(op.result))
      return error;
    os << "  " << op.result.name << " = migraphx." << op.text << " "
       << op.result.getType() << "\n";
  }
  os << "  return ";
  interleaveComma(results, os, [&](const Tensor &value) { os << value.name; });
  os << " : " << types << "\n}\n";
  return text;
}
