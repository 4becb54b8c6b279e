// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Tiling/PerfConfig.h"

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

static constexpr Key makeKnob(StringLiteral name) {
  return {name, name, nullptr, -1, -1, 1};
}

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
    makeKnob("useBlockPingpong"),
    makeKnob("useInThreadTranspose"),
    makeKnob("useBufferOps"),
    makeKnob("useBufferAtomics"),
    makeKnob("useReductionLayout"),
    makeKnob("useOptimizeEpilogue"),
    makeKnob("useBf16x3ForF32"),
    makeKnob("useFastAtomics"),
};

Expected<PerfConfig> PerfConfig::parse(StringRef text) {
  auto malformed = [&](const Twine &why) {
    return invalid("malformed perf config '" + text + "': " + why +
                   "; write it like gemm:mPerBlock=128,nPerBlock=64");
  };
  std::string compact = text.str();
  erase_if(compact, isSpace);
  StringRef rest = compact;
  PerfConfig config;
  config.isChained = rest.consume_front("attn:");
  if (!config.isChained && !rest.consume_front("gemm:"))
    return malformed("it starts with neither gemm: nor attn:");

  StringSet<> seen;
  for (StringRef entry : split(rest, ',')) {
    if (rest.empty())
      break;
    auto [name, number] = entry.split('=');
    const Key *key = find_if(kKeys, [&](const Key &key) {
      return key.getName(config.isChained) == name;
    });
    if (name.empty() || key == std::end(kKeys))
      return malformed("'" + name + "' is not a key");
    if (!seen.insert(name).second)
      return malformed(name + " is given twice");
    int64_t value = 0;
    if (number.getAsInteger(10, value) || value < key->least ||
        value > key->most)
      return malformed(name + " must be a number from " + Twine(key->least) +
                       " to " + Twine(key->most));
    if (key->field)
      config.*key->field = value;
  }
  return config;
}

std::string PerfConfig::str() const {
  SmallVector<std::string> entries;
  for (const Key &key : kKeys)
    if (key.field && !key.getName(isChained).empty())
      entries.push_back(
          (key.getName(isChained) + "=" + Twine(this->*key.field)).str());
  return (isChained ? "attn:" : "gemm:") + join(entries, ",");
}
