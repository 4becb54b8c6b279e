// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Convolutions in their three directions, and before a gemm. A layout changes a
// tensor's strides and not its logical shape, [N, C, spatial...]. Only where it
// parts the groups from their channels does the tensor get an axis for them.

#include "ConvolutionFlags.h"
#include "Problems.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::gen;

/// Whether a tuning key would list the axes in `order`: by falling stride, and
/// in their logical order where strides are equal.
static bool showsOrder(const Lengths &strides, const Lengths &order) {
  return is_sorted(order, [&](int64_t a, int64_t b) {
    return std::pair(-strides[a], a) < std::pair(-strides[b], b);
  });
}

/// Packed strides. Those of axes of length 1 mean nothing, and are picked so
/// that the module's key has the line's layout wherever some strides give that.
static Lengths getKeyedStrides(const Lengths &lengths, const Lengths &order) {
  Lengths packed = getStrides(lengths, order);
  if (showsOrder(packed, order))
    return packed;
  Lengths least = packed;
  for (int64_t inner = -1; int64_t axis : reverse(order)) {
    if (lengths[axis] == 1)
      least[axis] = inner < 0 ? 0 : least[inner] + (axis > inner);
    inner = axis;
  }
  return showsOrder(least, order) ? least : packed;
}

namespace {
/// How a ConvTensor lies in memory.
struct Placement {
  Placement(const ConvTensor &tensor, int64_t groups);

  /// With an axis for the groups, if they need one.
  Lengths lengths, strides;
};
} // namespace

Placement::Placement(const ConvTensor &tensor, int64_t groups)
    : lengths(tensor.lengths) {
  int64_t g = tensor.groupedAxis;
  lengths[g] /= groups;
  lengths.insert(lengths.begin() + g, groups);
  std::string letters = "NC0123456789";
  letters.insert(g, "G");
  Lengths order;
  for (char letter : tensor.layout)
    order.push_back(static_cast<int64_t>(letters.find(letter)));
  strides = getStrides(lengths, order);
  bool isDepthwise = groups > 1 && lengths[g + 1] == 1;
  if (groups > 1 && !isDepthwise &&
      strides[g] != multiply({strides[g + 1], lengths[g + 1]}))
    return;

  erase(order, isDepthwise ? g + 1 : g);
  for (int64_t &axis : order)
    axis -= axis > g;
  lengths = tensor.lengths;
  strides = getKeyedStrides(lengths, order);
}

namespace {
class Convolution {
public:
  Convolution(const ConvolutionFlags &flags, ModuleWriter &writer)
      : conv(flags), writer(writer) {}

  /// Its result is in no memory yet.
  Tensor addForward();
  void write();

private:
  Tensor addArgument(const ConvTensor &tensor, bool isGradient = false);
  Tensor addOp(StringRef op, ArrayRef<Tensor> operands, const Lengths &lengths,
               const Lengths &strides, const Lengths &dilations,
               const Lengths &padHigh);
  int64_t getUnreached(size_t axis) const;
  Tensor appendZero(Tensor value, int64_t axis);
  Tensor addBackwardData();
  Tensor addBackwardWeights();

  const ConvolutionFlags &conv;
  ModuleWriter &writer;
};
} // namespace

Tensor Convolution::addArgument(const ConvTensor &tensor, bool isGradient) {
  Placement place(tensor, conv.groups);
  return writer.reshape(
      writer.addArgument(((isGradient ? "d" : "") + tensor.name).str(),
                         place.lengths, writer.getElement(tensor.type),
                         place.strides),
      tensor.lengths);
}

Tensor Convolution::addOp(StringRef op, ArrayRef<Tensor> operands,
                          const Lengths &lengths, const Lengths &strides,
                          const Lengths &dilations, const Lengths &padHigh) {
  Lengths padding = conv.padding;
  padding.append(padHigh);
  return writer.addContraction(
      op, operands, lengths, operands[0].element,
      formatv("dilation = {0}, group = {1}, padding = {2}, stride = {3}",
              formatList(dilations), conv.groups, formatList(padding),
              formatList(strides)));
}

/// How much of the padded input's end no window reaches.
int64_t Convolution::getUnreached(size_t axis) const {
  return (conv.input.lengths[axis + 2] + 2 * conv.padding[axis] -
          conv.getWindow(axis)) %
         conv.strides[axis];
}

Tensor Convolution::addForward() {
  return addOp("convolution",
               {addArgument(conv.input, conv.input.name == "y"),
                addArgument(conv.filter)},
               conv.output.lengths, conv.strides, conv.dilations, conv.padding);
}

/// The output, one longer along `axis`. The dialect cannot pad, so it is laid
/// out twice, with the second copy masked and mostly cut off.
Tensor Convolution::appendZero(Tensor value, int64_t axis) {
  ConvTensor twice = conv.output;
  twice.lengths = value.lengths;
  twice.lengths[axis] *= 2;
  Lengths copies = value.lengths, ends = value.lengths;
  ++ends[axis];
  copies.insert(copies.begin() + axis, 1);
  value = writer.reshape(value, copies);
  copies[axis] = 2;
  Lengths choice(copies.size() - axis, 1);
  choice[0] = 2;
  Tensor isFirst =
      writer.reshape(writer.addLiteral("[1, 0]", 2, "si8"), choice);
  Tensor zero = writer.addLiteral("0.0", 1, value.element);
  value = writer.addElementwise("where", {writer.broadcast(isFirst, copies),
                                          writer.broadcast(value, copies),
                                          writer.broadcast(zero, copies)});
  value = writer.reshape(value, twice.lengths);
  // A tuning key reads the layout off these strides.
  value = writer.setStrides(value, Placement(twice, /*groups=*/1).strides);
  return writer.crop(value, ends);
}

Tensor Convolution::addBackwardData() {
  Tensor output = addArgument(conv.output, conv.output.name == "y");
  Tensor filter = addArgument(conv.filter);
  // The op's result ends with the last window, less the padding. To reach
  // further it needs one more window, of zeros.
  Lengths padHigh = conv.padding;
  for (auto [axis, pad] : enumerate(padHigh)) {
    pad -= getUnreached(axis);
    if (pad < 0) {
      output = appendZero(output, static_cast<int64_t>(axis) + 2);
      pad += conv.strides[axis];
    }
  }
  return addOp("backwards_data_convolution", {output, filter},
               conv.input.lengths, conv.strides, conv.dilations, padHigh);
}

/// A forward convolution of the input by the output, which sums over the batch.
/// Strides and dilations change places.
Tensor Convolution::addBackwardWeights() {
  auto addImage = [&](StringRef name) {
    return addArgument(conv.input.name == name ? conv.input : conv.output,
                       name == "y");
  };
  Tensor input = addImage("x"), output = addImage("y");
  if (conv.input.name != "x")
    std::swap(input, output);
  auto exchange = [&](const Tensor &value, int64_t a, int64_t b) {
    Lengths permutation = to_vector(seq(value.getRank()));
    std::swap(permutation[a], permutation[b]);
    return writer.transpose(value, permutation);
  };

  // [N, G, C, ...] becomes [C, G * N, ...].
  int64_t batch = input.lengths[0], channels = conv.filter.lengths[1];
  Lengths lengths = input.lengths;
  if (conv.groups == 1) {
    input = exchange(input, 0, 1);
  } else {
    Lengths split = {batch, conv.groups, channels};
    split.append(lengths.begin() + 2, lengths.end());
    lengths[0] = channels;
    lengths[1] = multiply({conv.groups, batch});
    input =
        writer.reshape(exchange(writer.reshape(input, split), 0, 2), lengths);
  }

  // What no window reaches would make further taps. Padding can be left out,
  // and taps that are still too many are cut off.
  lengths = conv.filter.lengths;
  std::swap(lengths[0], lengths[1]);
  Lengths padHigh = conv.padding, made = lengths;
  for (auto [axis, pad] : enumerate(padHigh)) {
    int64_t dropped = std::min(pad, getUnreached(axis));
    pad -= dropped;
    made[axis + 2] += (getUnreached(axis) - dropped) / conv.dilations[axis];
  }
  Tensor taps = addOp("convolution", {input, exchange(output, 0, 1)}, made,
                      conv.dilations, conv.strides, padHigh);
  return exchange(writer.crop(taps, lengths), 0, 1);
}

void Convolution::write() {
  Tensor value = conv.direction == Direction::Forward ? addForward()
                 : conv.direction == Direction::BackwardData
                     ? addBackwardData()
                     : addBackwardWeights();
  if (conv.hasBias) {
    Lengths channels(value.getRank() - 1, 1);
    channels[0] = value.lengths[1];
    Tensor bias = writer.reshape(
        writer.addArgument("bias", {channels[0]}, value.element, {1}),
        channels);
    value = writer.addElementwise(
        "add", {value, writer.broadcast(bias, value.lengths)});
  }
  Placement place(conv.direction == Direction::Forward        ? conv.output
                  : conv.direction == Direction::BackwardData ? conv.input
                                                              : conv.filter,
                  conv.groups);
  writer.addResult(writer.reshape(value, place.lengths), place.strides);
}

Error gen::writeConvolution(StringRef word, ProblemLine &line,
                            ModuleWriter &writer) {
  auto flags = ConvolutionFlags::read(word, line, /*feedsGemm=*/false);
  if (Error error = line.finish("a convolution"))
    return error;
  Convolution(flags, writer).write();
  return Error::success();
}

Error gen::writeConvGemm(StringRef word, ProblemLine &line,
                         ModuleWriter &writer) {
  auto flags = ConvolutionFlags::read(word, line, /*feedsGemm=*/true);
  SecondGemm second(line);
  if (Error error = line.finish("a conv+gemm"))
    return error;
  // Each pixel is a row, and the gemm sums over the channels.
  Tensor image = Convolution(flags, writer).addForward();
  Lengths channelsLast = to_vector(seq(image.getRank()));
  std::rotate(&channelsLast[1], &channelsLast[2], channelsLast.end());
  image = writer.transpose(image, channelsLast);
  int64_t pixels = multiply(ArrayRef(image.lengths).drop_back());
  second.write(writer,
               writer.reshape(image, {1, pixels, image.lengths.back()}));
  return Error::success();
}
