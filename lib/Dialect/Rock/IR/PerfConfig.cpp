// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads every form of config that a client may have stored: key=value lists,
// their older positional forms, and the lists of classic rocMLIR.

#include "pumice/Dialect/Rock/IR/PerfConfig.h"

#include "pumice/Support/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;
using namespace pumice;

namespace {
struct Key {
  /// Its names under `gemm:` and `attn:`; empty where it has none.
  StringLiteral gemmName, attentionName;
  /// Null for a key that other compilers use and Pumice only checks.
  int64_t PerfConfig::*field;
  int64_t fallback, least, most;
  /// It is not printed at its default, so that other compilers and earlier
  /// releases can read the config.
  bool isOptional = false;

  StringRef getName(bool isChained) const {
    return isChained ? attentionName : gemmName;
  }
};
} // namespace

static constexpr int64_t kMost = 1 << 20;

static constexpr Key makeKey(StringLiteral name, int64_t PerfConfig::*field,
                             int64_t fallback, int64_t least) {
  return {name, name, field, fallback, least, kMost};
}

static constexpr Key makeKnob(StringLiteral name,
                              int64_t PerfConfig::*field = nullptr) {
  return {name, name, field, -1, -1, 1, true};
}

/// The positional forms fix this order; a new key goes last.
static constexpr Key kKeys[] = {
    {"mPerBlock", "mPerBlockG0", &PerfConfig::mPerBlock, 32, 1, kMost},
    {"nPerBlock", "nPerBlockG0", &PerfConfig::nPerBlock, 32, 1, kMost},
    {"", "nPerBlockG1", &PerfConfig::nPerBlockG1, 0, 0, kMost},
    makeKey("kPerBlock", &PerfConfig::kPerBlock, 16, 1),
    makeKey("kpack", nullptr, 1, 1),
    makeKey("numCTAs", nullptr, 1, 1),
    makeKey("numWaves", &PerfConfig::numWaves, 4, 1),
    makeKey("matrixInstrNonkdim", &PerfConfig::matrixInstrNonkdim, 0, 0),
    makeKey("splitKFactor", &PerfConfig::splitKFactor, 1, 1),
    makeKey("numStages", &PerfConfig::numStages, 1, 1),
    makeKey("wavesPerEU", nullptr, 0, 0),
    makeKey("gridGroupSize", &PerfConfig::gridGroupSize, 0, 0),
    makeKnob("useAsyncCopy"),
    makeKnob("useBlockPingpong", &PerfConfig::useBlockPingpong),
    makeKnob("useInThreadTranspose"),
    makeKnob("useBufferOps"),
    makeKnob("useBufferAtomics"),
    makeKnob("useReductionLayout"),
    makeKnob("useOptimizeEpilogue"),
    makeKnob("useBf16x3ForF32", &PerfConfig::useBf16x3ForF32),
    makeKnob("useFastAtomics"),
    {"", "kPerBlockG1", &PerfConfig::kPerBlockG1, 0, 0, kMost, true},
    {"numSplits", "numSplits", &PerfConfig::numSplits, 1, 1, kMost, true},
    {"splitTiles", "splitTiles", &PerfConfig::splitTiles, 0, 0, kMost, true},
    {"numSlices", "numSlices", &PerfConfig::numSlices, 1, 1, kMost, true},
};

static Error setKey(PerfConfig &config, const Key &key, StringRef number) {
  int64_t value = 0;
  if (number.getAsInteger(10, value) || value < key.least || value > key.most)
    return invalid(key.getName(config.isChained) + " must be a number from " +
                   Twine(key.least) + " to " + Twine(key.most));
  // A knob that is off is not printed.
  if (key.field)
    config.*key.field = key.least < 0 && value == 0 ? key.fallback : value;
  return Error::success();
}

static const Key *findKey(const PerfConfig &config, StringRef name) {
  const Key *key = find_if(kKeys, [&](const Key &key) {
    return !name.empty() && key.getName(config.isChained) == name;
  });
  return key == std::end(kKeys) ? nullptr : key;
}

static Error readKeys(PerfConfig &config, ArrayRef<StringRef> entries) {
  llvm::StringSet<> seen;
  for (StringRef entry : entries) {
    auto [name, number] = entry.split('=');
    if (!seen.insert(name).second)
      return invalid(name + " is given twice");
    if (name == "scheduleHint")
      continue;
    const Key *key = findKey(config, name);
    if (!key)
      return invalid("'" + name + "' is not a key");
    if (Error error = setKey(config, *key, number))
      return error;
  }
  return Error::success();
}

/// The lengths of `gemm:vN:` and `attn:vN:`, by N - 1. Only `attn:` has a v6.
static constexpr size_t kPositionalLengths[] = {11, 17, 16, 17, 18, 19};

/// The values are those of `kKeys` in order, as far as they go.
static Error readPositions(PerfConfig &config, unsigned version,
                           ArrayRef<StringRef> values) {
  // The last of v2 is a scheduleHint.
  values = values.drop_back(version == 2);
  for (const Key &key : kKeys)
    if (!values.empty() &&
        (key.field != &PerfConfig::nPerBlockG1 || version == 6))
      if (Error error = setKey(config, key, values.consume_front()))
        return error;
  return Error::success();
}

namespace {
/// A list of classic rocMLIR. Each letter of `fields` is a value:
///
///   m n  the tile          M N  the tile of a wave   x  an instruction's rows
///   k    factors of depth  X    x on MFMA, N on WMMA b  threads
///   s    split-K factor    v    schedule version     g  grid group size
///   .    of no use here
struct ClassicForm {
  bool isChained;
  unsigned version;
  StringLiteral fields;
};
} // namespace

// The second tile of `attn:` is walked inside a workgroup, which is what Pumice
// does when it does not tile that result at all.
static constexpr ClassicForm kClassicForms[] = {
    {false, 0, "mnkMXk.."},    {false, 2, "mnkMXks.."},
    {false, 3, "mnkMXksv..."}, {false, 4, "mnkMNxksv..g.."},
    {false, 0, "bmnk.."},      {false, 2, "bmnk..s"},
    {false, 3, "bmnk..sv."},   {true, 1, "m.nkMXk."},
    {true, 2, "m.nkMXksv.."},  {true, 3, "m.nkMNxksv..."},
};

static Error readClassic(PerfConfig &config, StringRef fields,
                         ArrayRef<StringRef> values) {
  int64_t waveRows = 0, waveColumns = 0, mostWaves = 16;
  config.kPerBlock = 1;
  config.numStages = 2;
  for (auto [index, field, number] : enumerate(fields, values)) {
    int64_t value = 0, least = field == '.' ? -1 : field == 'g' ? 0 : 1;
    if (number.getAsInteger(10, value) || value < least || value > kMost)
      return invalid("value " + Twine(index + 1) + " must be a number from " +
                     Twine(least) + " to " + Twine(kMost));
    switch (field) {
    case 'm':
      config.mPerBlock = value;
      break;
    case 'n':
      config.nPerBlock = value;
      break;
    case 'k':
      config.kPerBlock = std::min(config.kPerBlock * value, kMost);
      break;
    case 'M':
      waveRows = value;
      break;
    case 'N':
      waveColumns = value;
      break;
    case 'X':
      // On MFMA the tile of a wave widens until four waves cover the tile.
      waveColumns = value;
      mostWaves = 4;
      [[fallthrough]];
    case 'x':
      config.matrixInstrNonkdim = value == 32 ? 32 : 0;
      break;
    case 'b':
      config.numWaves = std::max<int64_t>(value / 64, 1);
      break;
    case 's':
      config.splitKFactor = value;
      break;
    case 'v':
      // The even versions keep two buffers in LDS.
      config.numStages = value % 2 ? 2 : 3;
      break;
    case 'g':
      config.gridGroupSize = value;
      break;
    }
  }
  if (waveRows)
    config.numWaves =
        std::min(divideCeilSigned(config.mPerBlock, waveRows) *
                     divideCeilSigned(config.nPerBlock, waveColumns),
                 mostWaves);
  // There, m counts the keys.
  if (config.isChained)
    std::swap(config.mPerBlock, config.nPerBlock);
  return Error::success();
}

static Error read(PerfConfig &config, StringRef text) {
  config.isChained = text.consume_front("attn:");
  bool isGemm = !config.isChained && text.consume_front("gemm:");
  unsigned version = 0;
  if (text.consume_front("v") && (text.consumeInteger(10, version) ||
                                  !version || !text.consume_front(":")))
    return invalid("a version is written like v3:");
  SmallVector<StringRef> values;
  if (!text.empty())
    text.split(values, ',');
  bool hasFamily = isGemm || config.isChained;
  if (hasFamily && !version)
    return readKeys(config, values);
  if (!hasFamily && !version && (text.empty() || !isDigit(text[0])))
    return invalid(
        "it starts with none of gemm:, attn:, a version or a number");

  SmallVector<std::string> lengths;
  if (hasFamily && version <= std::size(kPositionalLengths) - isGemm) {
    if (values.size() == kPositionalLengths[version - 1])
      return readPositions(config, version, values);
    lengths.push_back(utostr(kPositionalLengths[version - 1]));
  }
  for (const ClassicForm &form : kClassicForms) {
    if (isGemm || form.isChained != config.isChained || form.version != version)
      continue;
    if (values.size() == form.fields.size())
      return readClassic(config, form.fields, values);
    lengths.push_back(utostr(form.fields.size()));
  }
  if (lengths.empty())
    return invalid("this family has no version " + Twine(version));
  return invalid("it has " + Twine(values.size()) + " values instead of " +
                 join(lengths, " or "));
}

Expected<PerfConfig> PerfConfig::parse(StringRef text) {
  std::string compact = text.str();
  erase_if(compact, isSpace);
  PerfConfig config;
  if (Error error = read(config, compact))
    return invalid("malformed perf config '" + text +
                   "': " + toString(std::move(error)) +
                   "; write it like gemm:mPerBlock=128,nPerBlock=64");
  return config;
}

std::string PerfConfig::str() const {
  SmallVector<std::string> entries;
  for (const Key &key : kKeys)
    if (key.field && !key.getName(isChained).empty() &&
        !(key.isOptional && this->*key.field == key.fallback))
      entries.push_back(
          (key.getName(isChained) + "=" + Twine(this->*key.field)).str());
  return (isChained ? "attn:" : "gemm:") + join(entries, ",");
}
