// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Dynamic.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::gen;

namespace {
/// One entry of `-dynamic`: `name[:max[:divisor]]`.
struct DynamicFlag {
  StringRef name;
  int64_t typical = 0, max = 0, divisor = 1;

  /// Long enough that no stride or window hides a change in it.
  int64_t getProbe() const { return typical < 64 ? 64 * typical : typical; }
  std::string getHint() const;
};

/// The problem at some values of the flags.
struct Draft {
  ModuleWriter writer;
  std::string text;
};
} // namespace

std::string DynamicFlag::getHint() const {
  std::string text = formatv("{{name = \"{0}\", typical = {1}", name, typical);
  if (max)
    text += ", max = " + itostr(max);
  if (divisor > 1)
    text += ", divisor = " + itostr(divisor);
  return text + "}";
}

static Expected<SmallVector<DynamicFlag>>
parseFlags(StringRef text, StringRef kind, const ProblemLine &line) {
  StringRef allowed = kind == "attention"     ? "g seq_len_q seq_len_k"
                      : kind.contains("conv") ? "n H W"
                                              : "g m n k";
  SmallVector<DynamicFlag> flags;
  for (StringRef entry : split(text, ',')) {
    auto [name, rest] = entry.split(':');
    auto [max, divisor] = rest.split(':');
    DynamicFlag flag{name};
    if (!is_contained(split(allowed, ' '), name) ||
        any_of(flags,
               [&](const DynamicFlag &x) { return x.name == flag.name; }))
      return invalid("-dynamic cannot take '" + name +
                     "' here; it takes each " + "of these once: " + allowed);
    flag.typical = line.getLastNumber(name);
    if ((!max.empty() &&
         (!to_integer(max, flag.max, 10) || flag.max < flag.typical)) ||
        (!divisor.empty() && (!to_integer(divisor, flag.divisor, 10) ||
                              flag.divisor < 1 || flag.typical % flag.divisor)))
      return invalid(formatv("'{0}' in -dynamic must be {1}[:max[:divisor]], "
                             "with numbers that suit its value, {2}",
                             entry, name, flag.typical));
    if (!flag.typical)
      return invalid("-dynamic needs one typical value of -" + name +
                     "; give it");
    flags.push_back(flag);
  }
  return flags;
}

/// Takes a run of digits, or of anything else, off `text`.
static StringRef takeToken(StringRef &text) {
  bool isNumber = !text.empty() && isDigit(text[0]);
  StringRef token =
      text.take_while([&](char c) { return isDigit(c) == isNumber; });
  text = text.drop_front(token.size());
  return token;
}

/// The first of `texts`, with `?` for each number that they differ in. In an
/// attribute that only repeats a type, that is spelt -1.
static Expected<std::string> merge(SmallVector<StringRef> texts) {
  std::string merged;
  while (!texts[0].empty()) {
    auto tokens = to_vector(map_range(texts, takeToken));
    if (all_equal(tokens)) {
      merged += tokens[0];
      continue;
    }
    auto [before, list] = StringRef(merged).rsplit('[');
    bool isInList = !list.contains(']') && before.size() < merged.size();
    if (!isDigit(tokens[0][0]) || (isInList && !before.ends_with("dims = ") &&
                                   !before.ends_with("out_lens = ")))
      return unsupported("this problem's ops depend on a length that is to be "
                         "dynamic; leave that out of -dynamic");
    merged += isInList ? "-1" : "?";
  }
  return merged;
}

/// Whether `packed` describes the strides that differ between the drafts: they
/// lie outside the others, and in row-major order.
static bool isPacked(ArrayRef<Draft> drafts, size_t buffer) {
  Tensor tensor = drafts[0].writer.getBuffers()[buffer];
  int64_t last = INT64_MAX, widestStatic = 0;
  for (auto [axis, length, stride] :
       enumerate(tensor.lengths, tensor.strides)) {
    if (length == 1)
      continue;
    if (all_of(drafts, [&, axis = axis, stride = stride](const Draft &draft) {
          return draft.writer.getBuffers()[buffer].strides[axis] == stride;
        }))
      widestStatic = std::max(widestStatic, stride);
    else if (stride > std::exchange(last, stride))
      return false;
  }
  return last != INT64_MAX && widestStatic < last;
}

/// Draft i + 1 has twice the probe of flag i.
static std::string getHints(ArrayRef<DynamicFlag> flags,
                            ArrayRef<Draft> drafts) {
  SmallVector<std::string> hints;
  SmallVector<Tensor, 0> buffers = drafts[0].writer.getBuffers();
  size_t numArguments = drafts[0].writer.getNumArguments();
  for (auto [number, buffer] : enumerate(buffers)) {
    std::string key = number < numArguments
                          ? "arg" + utostr(number)
                          : "result" + utostr(number - numArguments);
    if (isPacked(drafts, number))
      hints.push_back(key + " = \"packed\"");
    for (auto [flag, draft] : zip(flags, drafts.drop_front())) {
      Lengths doubled = draft.writer.getBuffers()[number].lengths;
      for (auto [axis, before, after] : enumerate(buffer.lengths, doubled))
        if (number < numArguments && before == flag.getProbe() &&
            after == 2 * before)
          hints.push_back(
              formatv("{0}_length{1} = {2}", key, axis, flag.getHint()));
    }
  }
  return ", rock.size_hints = {\n      " + join(hints, ",\n      ") + "}";
}

Expected<std::string> gen::writeDynamic(const ProblemLine &line, StringRef text,
                                        StringRef kind,
                                        const ModuleWriter &blank,
                                        StringRef attributes,
                                        WriteProblem write) {
  Expected<SmallVector<DynamicFlag>> flags = parseFlags(text, kind, line);
  if (!flags)
    return flags.takeError();
  SmallVector<Draft, 0> drafts;
  for (size_t doubled = 0; doubled <= flags->size(); ++doubled) {
    ProblemLine probed = line;
    for (auto [index, flag] : enumerate(*flags))
      probed.setNumber(flag.name, flag.getProbe() << (index + 1 == doubled));
    Draft &draft = drafts.emplace_back(Draft{blank, ""});
    if (Error error = write(probed, draft.writer).takeError())
      return error;
  }
  std::string all = attributes.str() + getHints(*flags, drafts);
  SmallVector<StringRef> texts;
  for (Draft &draft : drafts) {
    if (Error error = draft.writer.finish(kind, all).moveInto(draft.text))
      return error;
    texts.push_back(draft.text);
  }
  return merge(texts);
}
