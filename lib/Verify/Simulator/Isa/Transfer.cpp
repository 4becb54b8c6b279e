// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Isa/Transfer.h"

#include "Numerics.h"
#include "Workgroup.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace pumice::sim;

std::optional<Transfer> Transfer::parse(StringRef suffix) {
  Transfer transfer;
  bool transposes = false;
  for (StringRef word : split(suffix, '_')) {
    unsigned bytes = StringSwitch<unsigned>(word)
                         .Cases({"byte", "ubyte", "sbyte", "b8", "u8", "i8"}, 1)
                         .Cases({"short", "ushort", "sshort"}, 2)
                         .Cases({"b16", "u16", "i16"}, 2)
                         .Cases({"dword", "b32"}, 4)
                         .Cases({"dwordx2", "b64"}, 8)
                         .Cases({"dwordx3", "b96"}, 12)
                         .Cases({"dwordx4", "b128"}, 16)
                         .Cases({"dwordx8", "b256"}, 32)
                         .Cases({"dwordx16", "b512"}, 64)
                         .Default(0);
    if (word == "d16" || word == "hi")
      transfer.halves = word == "hi" ? RegisterRange::High : RegisterRange::Low;
    else if (word == "tr" || word == "tr16")
      transposes = true;
    else if (!bytes)
      return std::nullopt;
    else
      (transfer.bytes ? transfer.transposedBytes : transfer.bytes) = bytes;
    transfer.isSigned |=
        word.starts_with("i") || word == "sbyte" || word == "sshort";
  }
  // Of the forms for a wave of 32, only the lane map of the one with 16-bit
  // elements is known.
  if (transposes && !transfer.transposedBytes) {
    if (transfer.bytes != 16)
      return std::nullopt;
    transfer.transposedBytes = 2;
  }
  return transfer.bytes ? std::optional(transfer) : std::nullopt;
}

void Transfer::gather(Wave &wave, unsigned reg, uint64_t lanes,
                      WaveBytes &data) const {
  unsigned shift = halves == RegisterRange::High ? 16 : 0;
  for (unsigned offset = 0; offset < bytes; offset += 4) {
    const uint32_t *from = wave.getVector(reg + offset / 4);
    for (unsigned lane : Lanes(lanes)) {
      uint32_t value = from[lane] >> shift;
      std::memcpy(&data[lane][offset], &value, 4);
    }
  }
}

/// Where element `n` of `lane` comes from: a lane, and an element of it.
static std::pair<unsigned, unsigned> getTransposedSource(unsigned waveSize,
                                                         unsigned elements,
                                                         unsigned lane,
                                                         unsigned n) {
  // In a wave of 32, 8 lanes exchange an 8x8 block.
  if (waveSize == 32)
    return {(lane & 24) + n, lane & 7};
  // On gfx950, 16 lanes hold `elements` rows of 16, and each gets a column.
  return {(lane & 48) + (n * 16 + lane % 16) / elements, lane % elements};
}

void Transfer::scatter(Wave &wave, unsigned reg, uint64_t lanes,
                       const WaveBytes &data) const {
  if (transposedBytes) {
    WaveBytes moved;
    size_t size = transposedBytes;
    unsigned elements = bytes / size;
    for (unsigned lane : Lanes(lanes))
      for (unsigned n = 0; n < elements; ++n) {
        auto [other, element] =
            getTransposedSource(wave.size, elements, lane, n);
        for (size_t byte = 0; byte < size; ++byte)
          moved[lane][n * size + byte] = data[other][element * size + byte];
      }
    return Transfer{bytes}.scatter(wave, reg, lanes, moved);
  }
  if (bytes >= 4) {
    for (unsigned offset = 0; offset < bytes; offset += 4) {
      uint32_t *to = wave.getVector(reg + offset / 4);
      for (unsigned lane : Lanes(lanes))
        std::memcpy(&to[lane], &data[lane][offset], 4);
    }
    return;
  }
  uint32_t *to = wave.getVector(reg);
  bool clears = wave.group->dispatch.kernel.mayHaveEcc;
  for (unsigned lane : Lanes(lanes)) {
    uint32_t old = clears ? 0 : to[lane];
    uint32_t value = data[lane][0] | (bytes == 2 ? data[lane][1] << 8 : 0);
    if (isSigned)
      value = SignExtend32(value, 8 * bytes);
    to[lane] = halves == RegisterRange::Both ? value
               : halves == RegisterRange::Low
                   ? (old & 0xffff0000) | (value & 0xffff)
                   : (old & 0xffff) | value << 16;
  }
}

template <typename Float, typename Bits, Float (*Combine)(Float, Float)>
static uint64_t applyFloat(uint64_t old, uint64_t value, uint64_t) {
  return std::bit_cast<Bits>(Combine(std::bit_cast<Float>(Bits(old)),
                                     std::bit_cast<Float>(Bits(value))));
}
template <typename T>
static T add(T a, T b) {
  return a + b;
}

template <float (*Widen)(uint32_t), uint32_t (*Narrow)(float)>
static uint64_t addPacked(uint64_t old, uint64_t value, uint64_t) {
  return Narrow(Widen(old) + Widen(value)) |
         Narrow(Widen(old >> 16) + Widen(value >> 16)) << 16;
}

std::optional<AtomicOp> AtomicOp::parse(StringRef mnemonic) {
  // Bring the spellings of all generations to "operation" and a type letter.
  std::string operation;
  char type = 'u';
  unsigned bytes = 4;
  for (StringRef word : split(mnemonic, '_'))
    if (word == "x2") {
      bytes = 8;
    } else if (word.size() == 3 &&
               (word.ends_with("32") || word.ends_with("64"))) {
      type = word[0];
      bytes = word.ends_with("64") ? 8 : 4;
    } else if (word != "num" && word != "rtn") {
      operation += word;
    }
  if (is_contained({"smin", "smax", "umin", "umax", "fmin", "fmax"},
                   StringRef(operation))) {
    type = operation[0] == 's' ? 'i' : operation[0];
    operation.erase(0, 1);
  }
  if (type == 'f' || (type == 'i' && operation[0] == 'm'))
    operation += type + std::to_string(8 * bytes);

  using U64 = uint64_t;
  using Function = U64 (*)(U64, U64, U64);
#define OP(EXPRESSION) [](U64 a, U64 b, U64 c) -> U64 { return EXPRESSION; }
  static constexpr std::pair<StringLiteral, Function> kFunctions[] = {
      {"add", OP(a + b)},
      {"sub", OP(a - b)},
      {"rsub", OP(b - a)},
      {"and", OP(a & b)},
      {"or", OP(a | b)},
      {"xor", OP(a ^ b)},
      {"min", OP(std::min(a, b))},
      {"max", OP(std::max(a, b))},
      {"mini32", OP(int32_t(a) < int32_t(b) ? a : b)},
      {"maxi32", OP(int32_t(a) > int32_t(b) ? a : b)},
      {"mini64", OP(int64_t(a) < int64_t(b) ? a : b)},
      {"maxi64", OP(int64_t(a) > int64_t(b) ? a : b)},
      {"inc", OP(a >= b ? 0 : a + 1)},
      {"dec", OP(a == 0 || a > b ? b : a - 1)},
      {"swap", OP(b)},
      {"wrxchg", OP(b)},
      {"storexchg", OP(b)},
      {"cmpswap", OP(a == c ? b : a)},
      {"cmpst", OP(a == c ? b : a)},
      {"cmpstore", OP(a == c ? b : a)},
      {"addf32", applyFloat<float, uint32_t, add>},
      {"minf32", applyFloat<float, uint32_t, minNumber>},
      {"maxf32", applyFloat<float, uint32_t, maxNumber>},
      {"addf64", applyFloat<double, U64, add>},
      {"minf64", applyFloat<double, U64, minNumber>},
      {"maxf64", applyFloat<double, U64, maxNumber>},
      {"pkaddf16", addPacked<fromHalf, toHalf>},
      {"pkaddbf16", addPacked<fromBFloat, toBFloat>}};
#undef OP
  for (auto [name, function] : kFunctions)
    if (name == operation)
      return AtomicOp{function, bytes, name.starts_with("cmp"),
                      type == 'f' || name.starts_with("pk")};
  return std::nullopt;
}

uint64_t AtomicOp::read(Wave &wave, unsigned reg, unsigned lane) const {
  return Make_64(bytes == 8 ? wave.getVector(reg + 1)[lane] : 0,
                 wave.getVector(reg)[lane]);
}

void AtomicOp::write(Wave &wave, unsigned reg, unsigned lane,
                     uint64_t value) const {
  wave.getVector(reg)[lane] = Lo_32(value);
  if (bytes == 8)
    wave.getVector(reg + 1)[lane] = Hi_32(value);
}
