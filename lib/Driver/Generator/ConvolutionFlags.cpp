// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ConvolutionFlags.h"

#include "Problems.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::gen;

static constexpr StringLiteral kDigits = "0123456789";
static constexpr int64_t kMaxStep = 1 << 16;

/// How MIOpenDriver runs, times and checks the problem, and where its data is.
static constexpr StringLiteral kDriverFlags =
    "i iter V verify C verification_cache time w wall s search P printconv "
    "d in_data e weights a in_bias D dout_data S solution G "
    "gpualloc";

/// The types of the input and the filter.
static std::pair<StringRef, StringRef>
readTypes(StringRef word, ProblemLine &line, bool feedsGemm) {
  StringRef suffix = word.substr(strlen("conv"));
  StringRef type = StringSwitch<StringRef>(suffix)
                       .Case("", "f32")
                       .Case("fp16", "f16")
                       .Case("bfp16", "bf16")
                       .Case("int8", "i8")
                       .Case("bfp8", "bf8")
                       .Default(suffix);
  // To MIOpenDriver, `-t 1` asks for a time.
  StringRef given = line.getText("t").value_or("");
  if (!all_of(given, isDigit)) {
    if (!suffix.empty() && given != type)
      line.fail("-t " + given + " contradicts " + word + "; drop one");
    type = given;
  }
  // In a pair, rocMLIR's keys put the input first, but its -t the filter.
  auto types = parseOperandTypes(type);
  if (types && !given.contains('_') &&
      (!feedsGemm || is_contained(kWideTypes, type)))
    return *types;
  line.fail("the type cannot be '" + type + "'; " +
            (feedsGemm ? "use -t f32, f16 or bf16"
                       : "start the line with conv, convfp16, convbfp16, "
                         "convint8, convfp8 or a pair such as convfp8_bf8"));
  return {"f32", "f32"};
}

/// `text` with a G, and with digits for the letters D, H and W.
static std::string normalizeLayout(StringRef text, char grouped) {
  std::string layout = text.upper();
  StringRef letters = StringRef(layout).contains('D') ? "DHW" : "HW";
  for (auto [letter, digit] : zip(letters, kDigits))
    llvm::replace(layout, letter, digit);
  if (size_t at = layout.find(grouped);
      at != std::string::npos && !StringRef(layout).contains('G'))
    layout.insert(at, "G");
  return layout;
}

namespace {
/// Reads what has a value for each spatial axis. MIOpen's third axis comes
/// first and has flags of its own. Pumice's keys list further axes after the
/// second, as in `-W 11x12`, and a key of one axis has a neutral second.
class AxisReader {
public:
  AxisReader(ProblemLine &line, StringRef layout) : line(line) {
    hasDepth = line.getChoice("spatial_dim _", {"2", "3"}, "2") == "3";
    size_t widths = line.getNumbers("W in_w").size();
    rank = hasDepth          ? 3
           : !layout.empty() ? count_if(normalizeLayout(layout, 'C'), isDigit)
                             : 1 + std::max<size_t>(widths, 1);
    if (rank == 0 || rank > kDigits.size()) {
      line.fail("a convolution has 1 to 10 spatial axes, as in -I NGC01");
      rank = 2;
    }
  }

  size_t getRank() const { return rank; }

  Lengths read(StringRef depth, StringRef height, StringRef width,
               int64_t fallback, Range range) {
    Lengths values;
    if (hasDepth)
      values.push_back(line.getNumber(depth, fallback, range));
    else if (line.has(depth))
      line.fail("--" + depth.split(' ').first + " needs --spatial_dim 3");
    line.ignore(depth);
    values.push_back(line.getNumber(height, fallback, range));
    Lengths rest = line.getNumbers(width, range);
    if (rank == 1 && rest == Lengths{range.least})
      rest.clear();
    if (!rest.empty() && values.size() + rest.size() != rank)
      line.fail("-" + width.split(' ').first + " does not fit a convolution " +
                "of rank " + Twine(rank) +
                "; list each axis after the first, " +
                "as in -W 11x12 for rank 3");
    if (rest.empty() && values.size() + 1 == rank)
      rest = {line.getNumber(width, fallback, range)};
    values.append(rest);
    values.resize(rank, fallback);
    return values;
  }

private:
  ProblemLine &line;
  bool hasDepth;
  size_t rank;
};
} // namespace

static std::string checkLayout(ProblemLine &line, StringRef flag,
                               StringRef text, size_t rank, char grouped) {
  std::string plain =
      normalizeLayout(("NC" + kDigits.take_front(rank)).str(), grouped);
  std::string layout = text.empty() ? plain : normalizeLayout(text, grouped);
  if (std::ranges::is_permutation(layout, plain))
    return layout;
  line.fail(flag + " cannot be '" + text + "'; it takes the letters of " +
            plain + " in any order, or a name such as NHWC of that rank");
  return plain;
}

static Direction readDirection(ProblemLine &line) {
  int64_t passes = line.getNumber("F forw", 1, {0});
  if (passes != 1 && passes != 2 && passes != 4)
    line.fail("a kernel does one pass, so -F takes 1 (forward), 2 (backward "
              "data) or 4 (backward weights)",
              passes < 7 ? FailureKind::Unsupported : FailureKind::Invalid);
  return passes == 2   ? Direction::BackwardData
         : passes == 4 ? Direction::BackwardWeights
                       : Direction::Forward;
}

/// MIOpenDriver heeds the mode only where dilation has no effect, and rounds an
/// odd total down.
static void applyPadMode(StringRef mode, ConvolutionFlags &conv) {
  auto areOnes = [](ArrayRef<int64_t> values) { return multiply(values) == 1; };
  ArrayRef<int64_t> taps = ArrayRef(conv.filter.lengths).drop_front(2);
  if (mode == "default" || (!areOnes(conv.dilations) && !areOnes(taps)))
    return;
  for (auto [axis, pad] : enumerate(conv.padding)) {
    int64_t lastStep = (conv.input.lengths[axis + 2] - 1) % conv.strides[axis];
    pad = mode == "same" ? std::max<int64_t>(taps[axis] - lastStep - 1, 0) / 2
                         : 0;
  }
}

/// Appends the output's spatial lengths to its batch and channels.
static void inferOutput(ProblemLine &line, ConvolutionFlags &conv) {
  for (auto [axis, stride] : enumerate(conv.strides)) {
    int64_t room = conv.input.lengths[axis + 2] + 2 * conv.padding[axis] -
                   conv.getWindow(axis);
    if (room < 0)
      line.fail("the filter is longer than the padded image on spatial axis " +
                Twine(axis) + "; pad it, or use a smaller filter");
    conv.output.lengths.push_back(room / stride + 1);
  }
}

/// Likewise for a transposed convolution, whose images then change places.
static void undoTranspose(ProblemLine &line, ConvolutionFlags &conv,
                          ArrayRef<int64_t> outputPadding) {
  for (auto [axis, stride, extra] : enumerate(conv.strides, outputPadding)) {
    int64_t length = (conv.input.lengths[axis + 2] - 1) * stride +
                     conv.getWindow(axis) - 2 * conv.padding[axis] + extra;
    if (length < 1 || extra >= stride)
      line.fail("on spatial axis " + Twine(axis) + ", the padding must leave " +
                "an output, and the output's padding be less than the stride");
    conv.output.lengths.push_back(length);
  }
  std::swap(conv.input, conv.output);
  if (conv.direction != Direction::BackwardWeights)
    conv.direction = conv.direction == Direction::Forward
                         ? Direction::BackwardData
                         : Direction::Forward;
}

/// Refuses what only MIOpen's own kernels do.
static void checkDriverFlags(ProblemLine &line) {
  line.ignore(kDriverFlags);
  // Not a file's name, which would be lost if it were ignored.
  line.getBool("o dump_output");
  for (auto [name, plain] : {std::pair<StringRef, StringRef>("pad_val r", "0"),
                             {"tensor_vect Z", "0"},
                             {"vector_length L", "1"},
                             {"in_cast_type U", "-1"},
                             {"out_cast_type T", "-1"},
                             {"wei_cast_type R", "-1"}})
    if (line.has(name) && line.getText(name) != plain)
      line.fail("--" + name.split(' ').first + " can only be " + plain +
                    "; drop it",
                FailureKind::Unsupported);
}

ConvolutionFlags ConvolutionFlags::read(StringRef word, ProblemLine &line,
                                        bool feedsGemm) {
  ConvolutionFlags conv;
  auto [type, filterType] = readTypes(word, line, feedsGemm);
  StringRef filterLayout = line.getText("f fil_layout").value_or("");
  StringRef inputLayout = line.getText("I in_layout").value_or("");
  StringRef outputLayout =
      feedsGemm ? "" : line.getText("O out_layout").value_or("");
  AxisReader axes(line, !inputLayout.empty()    ? inputLayout
                        : !filterLayout.empty() ? filterLayout
                                                : outputLayout);
  size_t rank = axes.getRank();
  int64_t batch = line.getNumber("n batchsize", 100);
  conv.input = {"x",
                type,
                {batch, line.getNumber("c in_channels", 3)},
                checkLayout(line, "-I", inputLayout, rank, 'C')};
  conv.output = {"y",
                 getResultType(type),
                 {batch, line.getNumber("k out_channels", 32)},
                 checkLayout(line, "-O", outputLayout, rank, 'C')};
  // The first two lengths follow once the roles of the images are known.
  conv.filter = {"w",
                 filterType,
                 {0, 0},
                 checkLayout(line, "-f", filterLayout, rank, 'N'),
                 /*groupedAxis=*/0};
  conv.input.lengths.append(axes.read("in_d !", "H in_h", "W in_w", 32, {}));
  conv.filter.lengths.append(axes.read("fil_d @", "y fil_h", "x fil_w", 3, {}));
  conv.padding = axes.read("pad_d $", "p pad_h", "q pad_w", 0, {0, kMaxStep});
  conv.strides = axes.read("conv_stride_d #", "u conv_stride_h",
                           "v conv_stride_w", 1, {1, kMaxStep});
  conv.dilations = axes.read("dilation_d ^", "l dilation_h", "j dilation_w", 1,
                             {1, kMaxStep});
  conv.groups = line.getNumber("g group_count", 1);

  if (feedsGemm) {
    inferOutput(line, conv);
  } else {
    conv.direction = readDirection(line);
    conv.hasBias = line.getBool("b bias");
    if (conv.hasBias && conv.direction != Direction::Forward)
      line.fail("the gradient of a bias is a kernel of its own; drop -b",
                FailureKind::Unsupported);
    StringRef padMode =
        line.getChoice("z pad_mode", {"default", "same", "valid"}, "default");
    Lengths outputPadding =
        axes.read("trans_output_pad_d %", "Y trans_output_pad_h",
                  "X trans_output_pad_w", 0, {0, kMaxStep});
    if (line.getChoice("m mode", {"conv", "trans"}, "conv") == "trans") {
      undoTranspose(line, conv, outputPadding);
    } else {
      if (padMode == "same" && multiply(conv.strides) > 1 &&
          line.has("dynamic") &&
          line.getText("dynamic").value_or("").find_first_of("HW") !=
              StringRef::npos)
        line.fail("with a stride, the padding of -z same depends on the "
                  "image's lengths; give "
                  "-p and -q instead, or leave H and W out of -dynamic",
                  FailureKind::Unsupported);
      applyPadMode(padMode, conv);
      inferOutput(line, conv);
    }
    checkDriverFlags(line);
  }

  int64_t channels = conv.input.lengths[1], filters = conv.output.lengths[1];
  if (channels % conv.groups != 0 || filters % conv.groups != 0)
    line.fail("-g must divide -c and -k, which count all groups' channels");
  conv.filter.lengths[0] = filters;
  conv.filter.lengths[1] = channels / conv.groups;
  if (!is_contained(kWideTypes, type) &&
      (conv.direction != Direction::Forward || conv.input.name != "x"))
    line.fail("backward and transposed convolutions take f32, f16 or bf16",
              FailureKind::Unsupported);
  return conv;
}
