// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Isa/VectorAlu.h"

#include "Wave.h"

#include <algorithm>

using namespace llvm;
using namespace pumice::sim;

namespace {
/// Room for one value in each lane.
union alignas(64) LaneValues {
  uint32_t narrow[kMaxLanes];
  uint64_t wide[kMaxLanes];
};

/// What an instruction's fields are read and written under.
struct Context {
  Wave &wave;
  unsigned lanes;
  uint64_t active;
};
} // namespace

static RegisterRange::Halves getHalves(const Field &field) {
  unsigned bits = std::min<unsigned>(field.bits, getTypeBits(field.type));
  return field.shift >= 16         ? RegisterRange::High
         : field.shift + bits > 16 ? RegisterRange::Both
                                   : RegisterRange::Low;
}

VectorInstruction::VectorInstruction(ArrayRef<Part> parts, unsigned waveSize,
                                     std::optional<LaneShuffle> shuffle,
                                     bool isScalar)
    : Instruction(Unit::Vector), parts(parts), shuffle(shuffle),
      isScalar(isScalar) {
  for (const Part &part : parts) {
    for (const Field &source : part.sources)
      addRead(source.operand, getHalves(source));
    addWrite(part.result.operand, part.result.keepsRest ? getHalves(part.result)
                                                        : RegisterRange::Both);
  }
  if (!isScalar)
    addRead(kExec, waveSize / 32);
}

/// The exponent field of `type`, if `mode` has no denormals for it.
static uint64_t getFlushedExponent(char type, uint32_t mode, bool isResult) {
  if (mode >> (type == 'f' ? 4 : 6) >> isResult & 1)
    return 0;
  return type == 'f'   ? 0x7f800000
         : type == 'h' ? 0x7c00
         : type == 'd' ? 0x7ffull << 52
                       : 0;
}

/// Applies abs and neg, and flushes denormals.
template <typename T>
static void adjust(const T *in, T *out, unsigned lanes, const Field &field,
                   T exponent) {
  T sign = T(1) << (getTypeBits(field.type) - 1);
  T keep = field.operand.abs ? ~sign : ~T(0);
  T flip = field.operand.neg ? sign : 0;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    T bits = (in[lane] & keep) ^ flip;
    out[lane] = exponent && !(bits & exponent) ? bits & sign : bits;
  }
}

static const uint32_t *readVector(Wave &wave, unsigned reg,
                                  const LaneShuffle *shuffle, uint64_t present,
                                  uint32_t *room) {
  const uint32_t *lanes = wave.getVector(reg);
  if (!shuffle)
    return lanes;
  for (unsigned lane = 0; lane < wave.size; ++lane)
    room[lane] = present >> lane & 1 ? lanes[shuffle->from[lane]] : 0;
  return room;
}

static const void *fetchWide(const Context &context, const Field &field,
                             const LaneShuffle *shuffle, uint64_t present,
                             LaneValues &room) {
  Wave &wave = context.wave;
  const Operand &operand = field.operand;
  if (operand.isVector()) {
    VectorRegister lowRoom, highRoom;
    const uint32_t *low =
        readVector(wave, operand.reg, shuffle, present, lowRoom.data());
    const uint32_t *high =
        readVector(wave, operand.reg + 1, shuffle, present, highRoom.data());
    for (unsigned lane = 0; lane < context.lanes; ++lane)
      room.wide[lane] = Make_64(high[lane], low[lane]);
  } else {
    std::fill_n(room.wide, context.lanes, wave.get64(operand));
  }
  uint64_t exponent = getFlushedExponent(field.type, wave.mode, false);
  if (operand.abs || operand.neg || exponent)
    adjust(room.wide, room.wide, context.lanes, field, exponent);
  return room.wide;
}

/// Takes `field` out of the registers `in`, and widens it to 32 bits.
static const uint32_t *widen(const uint32_t *in, uint32_t *out, unsigned lanes,
                             const Field &field, uint32_t mode) {
  auto apply = [&](auto function) {
    for (unsigned lane = 0; lane < lanes; ++lane)
      out[lane] = function(in[lane]);
    in = out;
  };
  unsigned left = 32 - field.shift - field.bits, right = 32 - field.bits;
  if (right && field.operand.sext)
    apply([=](uint32_t x) { return int32_t(x << left) >> right; });
  else if (right)
    apply([=](uint32_t x) { return x << left >> right; });

  uint32_t exponent = getFlushedExponent(field.type, mode, false);
  if (field.operand.abs || field.operand.neg || exponent) {
    adjust(in, out, lanes, field, exponent);
    in = out;
  }
  if (field.type == 'w')
    apply([](uint32_t x) { return x & 0xffff; });
  else if (field.type == 's')
    apply([](uint32_t x) { return int32_t(int16_t(x)); });
  else if (field.type == 'h')
    apply([](uint32_t x) { return asBits(fromHalf(x)); });
  else if (field.type == 'b')
    apply([](uint32_t x) { return x << 16; });
  else if (field.type == 'q')
    apply([&](uint32_t x) { return asBits(field.format->decode(x)); });
  return in;
}

static const void *fetch(const Context &context, const Field &field,
                         const LaneShuffle *shuffle, uint64_t present,
                         LaneValues &room) {
  Wave &wave = context.wave;
  const Operand &operand = field.operand;
  if (getTypeBits(field.type) == 64)
    return fetchWide(context, field, shuffle, present, room);
  if (operand.isVector())
    return widen(readVector(wave, operand.reg, shuffle, present, room.narrow),
                 room.narrow, context.lanes, field, wave.mode);
  if (field.type == 'm' || field.type == 'l') {
    uint64_t mask = wave.get64(operand);
    for (unsigned lane = 0; lane < context.lanes; ++lane)
      room.narrow[lane] = field.type == 'l' ? lane : mask >> lane & 1;
    return room.narrow;
  }
  uint32_t value = wave.get32(operand);
  std::fill_n(room.narrow, context.lanes,
              *widen(&value, &value, 1, field, wave.mode));
  return room.narrow;
}

template <typename Float, typename Bits>
static void scaleAndClamp(Bits *values, unsigned lanes, const Part &part) {
  for (unsigned lane = 0; lane < lanes; ++lane) {
    Float value = std::bit_cast<Float>(values[lane]) * part.multiplier;
    if (part.clamp)
      value = value > 0 ? std::min<Float>(value, 1) : 0;
    values[lane] = std::bit_cast<Bits>(value);
  }
}

static void storeWide(const Context &context, const Part &part,
                      uint64_t *values) {
  const Field &field = part.result;
  if (part.clamp || part.multiplier != 1)
    scaleAndClamp<double>(values, context.lanes, part);
  if (uint64_t exponent =
          getFlushedExponent(field.type, context.wave.mode, true))
    adjust(values, values, context.lanes, field, exponent);
  uint32_t *low = context.wave.getVector(field.operand.reg);
  uint32_t *high = context.wave.getVector(field.operand.reg + 1);
  for (unsigned lane : Lanes(context.active)) {
    low[lane] = Lo_32(values[lane]);
    high[lane] = Hi_32(values[lane]);
  }
}

static void storeNarrow(const Context &context, const Part &part,
                        uint32_t *values) {
  const Field &field = part.result;
  Wave &wave = context.wave;
  auto apply = [&](auto function) {
    for (unsigned lane = 0; lane < context.lanes; ++lane)
      values[lane] = function(values[lane]);
  };
  if (part.clamp || part.multiplier != 1)
    scaleAndClamp<float>(values, context.lanes, part);
  if (field.type == 'h')
    apply([](uint32_t x) { return toHalf(asFloat(x)); });
  else if (field.type == 'b')
    apply([](uint32_t x) { return toBFloat(asFloat(x)); });
  else if (field.type == 'q')
    apply([&](uint32_t x) { return field.format->encode(asFloat(x)); });
  else if (getTypeBits(field.type) == 16)
    apply([](uint32_t x) { return x & 0xffff; });
  if (uint32_t exponent = getFlushedExponent(field.type, wave.mode, true))
    adjust(values, values, context.lanes, field, exponent);

  unsigned left = 32 - field.bits, right = left - field.shift;
  if (left && field.operand.sext)
    apply([=](uint32_t x) { return int32_t(x << left) >> right; });
  else if (left)
    apply([=](uint32_t x) { return x << left >> right; });
  if (!field.operand.isVector())
    return wave.setScalar(field.operand.reg, 1, values[0]);

  uint32_t *to = wave.getVector(field.operand.reg);
  uint32_t kept = field.keepsRest ? ~(~0u << left >> right) : 0;
  if (context.active == wave.getAllLanes())
    for (unsigned lane = 0, lanes = context.lanes; lane < lanes; ++lane)
      to[lane] = (to[lane] & kept) | values[lane];
  else
    for (unsigned lane : Lanes(context.active))
      to[lane] = (to[lane] & kept) | values[lane];
}

void VectorInstruction::run(Wave &wave, ArrayRef<Part> parts) const {
  Context context = {wave, isScalar ? 1 : wave.size,
                     isScalar ? 1 : wave.getExec()};
  uint64_t present = 0;
  if (shuffle) {
    for (unsigned lane = 0; lane < wave.size; ++lane)
      if (int from = shuffle->from[lane];
          from >= 0 && (shuffle->readsInactive || (context.active >> from & 1)))
        present |= 1ull << lane;
    context.active &= shuffle->enabled & (shuffle->readsZero ? ~0ull : present);
  }

  LaneValues results[2], rooms[kMaxSources];
  for (auto [part, result] : zip(parts, results)) {
    const void *sources[kMaxSources];
    for (unsigned i = 0; i < part.sources.size(); ++i)
      sources[i] =
          fetch(context, part.sources[i],
                i == 0 && shuffle ? &*shuffle : nullptr, present, rooms[i]);
    part.function(sources, &result, context.lanes);
  }

  for (auto [part, result] : zip(parts, results)) {
    if (getTypeBits(part.result.type) == 64) {
      storeWide(context, part, result.wide);
    } else if (part.result.type != 'm') {
      storeNarrow(context, part, result.narrow);
    } else {
      uint64_t mask = 0;
      for (unsigned lane : Lanes(context.active))
        mask |= uint64_t(result.narrow[lane]) << lane;
      wave.setScalar(part.result.operand.reg, isScalar ? 1 : wave.size / 32,
                     mask);
      if (writesExec)
        wave.setMask(kExec, mask);
    }
  }
}

void VectorInstruction::execute(Wave &wave) const {
  if (!std::bit_cast<uint32_t>(wave.registerIndex))
    return run(wave, parts);

  SmallVector<Part, 2> indexed(parts.begin(), parts.end());
  auto move = [&](Operand &operand, unsigned distance) {
    if (!operand.isVector())
      return;
    operand.reg += distance;
    if (!wave.hasVector(operand.reg + operand.count - 1))
      wave.fail("the register index is beyond the wave's registers");
  };
  for (Part &part : indexed) {
    for (auto [source, distance] :
         zip(part.sources, ArrayRef(wave.registerIndex).take_front(3)))
      move(source.operand, distance);
    move(part.result.operand, wave.registerIndex[3]);
  }
  if (!wave.hasFailed())
    run(wave, indexed);
}
