// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds the card and the kind of problem that a line names. Before its flags a
// line may have, in this order:
//
//     gfx942 304 8       the first fields of a tuning key
//     ... MIOpenDriver   the driver, and whatever MIOpen's log puts before it
//     convfp16           a convolution's type

#include "pumice/Driver/Generator/Generator.h"

#include "Dynamic.h"
#include "Problems.h"
#include "pumice/Target/Products.h"
#include "pumice/Target/Target.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::gen;

namespace {
/// A count of 0 is left out of the module.
struct Card {
  std::string arch;
  unsigned numCUs = 0, numChiplets = 0;
  const Target *target = nullptr;
  bool isAssumed = false;
};
} // namespace

static Expected<SmallVector<StringRef>> splitWords(StringRef line) {
  constexpr size_t kMaxBytes = 4096;
  if (line.size() > kMaxBytes)
    return unsupported("the line has over " + Twine(kMaxBytes) +
                       " bytes, which is the limit; give one problem");
  line.consume_front("\xef\xbb\xbf");
  SmallVector<StringRef> words;
  for (StringRef row : split(line, '\n')) {
    SplitString(row, words);
    words.erase(find_if(words, [](StringRef word) { return word[0] == '#'; }),
                words.end());
  }
  erase(words, "\\");
  for (auto [index, word] : enumerate(words))
    if (!all_of(word, isPrint))
      return invalid("word " + Twine(index + 1) + " of the line is not plain " +
                     "ASCII; retype any dash or space that was pasted");
  auto *driver = find_if(words, [](StringRef word) {
    return word.ends_with("MIOpenDriver") || word.ends_with("MIOpenDriver.exe");
  });
  if (driver != words.end()) {
    words.erase(words.begin(), driver + 1);
    if (!words.empty() && !words[0].starts_with("conv"))
      return unsupported("of MIOpenDriver's problems only convolutions can be "
                         "generated, not '" +
                         words[0] + "'");
  }
  // `pumice tune` prints this before a key.
  if (!words.empty() && words[0] == "key:")
    words.erase(words.begin());
  return words;
}

/// Takes the first fields of a key off `words`. `arch`, unless empty, wins.
static Expected<Card> readCard(ArrayRef<StringRef> &words, StringRef arch) {
  Card card;
  if (words.size() > 1 && !words[0].starts_with("-") &&
      !words[1].getAsInteger(10, card.numCUs)) {
    card.arch = words[0];
    words = words.drop_front(2);
    if (!words.empty() && !words[0].getAsInteger(10, card.numChiplets))
      words.consume_front();
  }
  std::optional<Arch> ofKey = expectedToOptional(parseArch(card.arch));
  card.isAssumed = arch.empty() && card.arch.empty();
  if (!arch.empty() || card.isAssumed)
    card.arch = card.isAssumed ? "gfx942" : resolveProduct(arch);
  Expected<Arch> parsed = parseArch(card.arch);
  if (!parsed)
    return parsed.takeError();
  card.target = parsed->target;
  if (const Product *product = findProduct(arch)) {
    card.numCUs = product->getNumProcessors();
    card.numChiplets = product->numChiplets;
  } else if (!ofKey || ofKey->target != card.target) {
    card.numCUs = card.numChiplets = 0;
  }
  return card;
}

static std::string getAttributes(const Card &card, bool allowsSplitK) {
  std::string text;
  raw_string_ostream os(text);
  os << "rock.arch = \"";
  printEscapedString(card.arch, os);
  os << R"(", rock.kernel = "mixr")";
  if (card.numCUs != 0)
    os << ", rock.num_cu = " << card.numCUs;
  if (card.numChiplets != 0)
    os << ", rock.num_chiplets = " << card.numChiplets;
  if (allowsSplitK)
    os << ", rock.enable_splitk_for_tuning";
  return text;
}

/// Returns the kernel's name.
static Expected<StringRef> writeProblem(StringRef word, ProblemLine &line,
                                        ModuleWriter &writer) {
  auto named = [](StringRef name, Error error) -> Expected<StringRef> {
    if (error)
      return error;
    return name;
  };
  bool isChain = line.has("gemmO");
  if (!word.empty() || line.chooseKindBy("F f I O c H W y x"))
    return isChain ? named("conv_gemm", writeConvGemm(word, line, writer))
                   : named("convolution", writeConvolution(word, line, writer));
  if (line.chooseKindBy(
          "seq_len_q seq_len_k head_dim_qk head_dim_v num_heads_q "
          "num_heads_kv transQ transK transV causal return_lse split_kv "
          "sliding_window_look_back with-attn-scale with-attn-bias transBias"))
    return named("attention", writeAttention(line, writer));
  return isChain ? named("gemm_gemm", writeGemmGemm(line, writer))
                 : named("gemm", writeGemm(line, writer));
}

Expected<std::string> pumice::generateModule(StringRef text, StringRef arch,
                                             raw_ostream &remarks) {
  Expected<SmallVector<StringRef>> all = splitWords(text);
  if (!all)
    return all.takeError();
  ArrayRef<StringRef> words = *all;
  Expected<Card> card = readCard(words, arch);
  if (!card)
    return card.takeError();
  if (words.empty())
    return invalid("no problem is given; try -t f16 -m 512 -n 256 -k 64");
  std::string comment = "// " + join(words, " ") + "\n";
  StringRef word = words[0].starts_with("conv") ? words.consume_front() : "";
  Expected<ProblemLine> line = ProblemLine::parse(words);
  if (!line)
    return line.takeError();

  bool allowsSplitK =
      line->has("supportsSplitK") && line->getBool("supportsSplitK");
  constexpr StringLiteral kFusions = "inputFusions outputFusions";
  line->ignore(kFusions);
  if (line->has(kFusions))
    line->fail("-inputFusions and -outputFusions name ops but not their "
               "operands; drop them to get the problem alone",
               FailureKind::Unsupported);
  std::optional<StringRef> dynamic =
      line->has("dynamic") ? line->getText("dynamic") : std::nullopt;
  const ModuleWriter blank(card->target->family.nativeFp8 == OperandType::E4M3,
                           dynamic.has_value());
  ModuleWriter writer = blank;
  Expected<StringRef> name = writeProblem(word, *line, writer);
  if (!name)
    return name.takeError();
  std::string attributes = getAttributes(*card, allowsSplitK);
  Expected<std::string> function =
      dynamic ? writeDynamic(*line, *dynamic, *name, blank, attributes,
                             [&](ProblemLine &probed, ModuleWriter &draft) {
                               return writeProblem(word, probed, draft);
                             })
              : writer.finish(*name, attributes);
  if (!function)
    return function;
  if (card->isAssumed && writer.dependsOnChip())
    remarks
        << "pumice: remark: fp8 and bf8 are gfx942's FNUZ types here, which "
           "are slow on other chips; give gen the --arch to get that chip's "
           "own\n";
  return comment + *function;
}
