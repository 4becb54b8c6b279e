// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Registers.h"

#include "mlir/IR/TypeUtilities.h"

using namespace pumice;
using namespace pumice::thread;

Type thread::getThreadType(Type element) {
  unsigned bits = element.getIntOrFloatBitWidth();
  return bits < 16 ? IntegerType::get(element.getContext(), bits) : element;
}

static unsigned getPitch(unsigned bits) { return bits == 1 ? 32 : bits; }

static bool areAdjacent(ArrayRef<Slot> slots, unsigned bits) {
  return all_of(enumerate(slots), [&](auto entry) {
    return entry.value() ==
           Slot{slots[0].container,
                unsigned(slots[0].offset + entry.index() * bits)};
  });
}

Type Packer::getRawType(unsigned bits) const {
  if (bits <= 32)
    return b.getIntegerType(bits);
  return VectorType::get(bits / 32, b.getI32Type());
}

Slot Packer::getWord(Slot slot) {
  unsigned bits = getBitWidth(slot.container.getType());
  if (bits > 32)
    return {get({slot.container, slot.offset & ~31U}, b.getI32Type()),
            slot.offset % 32};
  return {b.resize(b.bitcast(slot.container, getRawType(bits)), 32),
          slot.offset};
}

Value Packer::get(Slot slot, Type type) {
  auto [container, offset] = slot;
  unsigned bits = getBitWidth(type), total = getBitWidth(container.getType());
  if (bits == total)
    return b.bitcast(container, type);
  if (getConstant(container) == 0)
    return b.zero(type);

  Type element = getElementTypeOrSelf(container);
  if (getBitWidth(element) == bits)
    return b.bitcast(b.extract(container, offset / bits), type);
  if (bits < 32) {
    Slot word = getWord(slot);
    if (bits == 16)
      return b.extract(b.bitcast(word.container, VectorType::get(2, type)),
                       word.offset / 16);
    return b.resize(b.shift(word.container, -static_cast<int>(word.offset)),
                    bits);
  }

  if (getBitWidth(element) != 32)
    container = b.bitcast(container, getRawType(total));
  if (bits == 32)
    return get({container, offset}, type);
  auto mask =
      to_vector(llvm::seq<int32_t>(static_cast<int32_t>(offset / 32),
                                   static_cast<int32_t>((offset + bits) / 32)));
  return b.bitcast(
      b.pure<LLVM::ShuffleVectorOp>(
          VectorType::get(bits / 32, getElementTypeOrSelf(container)),
          container, container, b.getDenseI32ArrayAttr(mask)),
      type);
}

/// Brings at most 32 bits of elements together, somewhere in one word.
Slot Packer::gatherInWord(ArrayRef<Slot> slots, unsigned bits) {
  unsigned total = slots.size() * bits;
  if (areAdjacent(slots, bits) && slots[0].offset % total == 0)
    return getWord(slots[0]);

  // LLVM often has the instruction that computes a half also place it.
  if (bits == 16 && all_of(slots, [](Slot slot) {
        return getBitWidth(slot.container.getType()) == 16;
      })) {
    Type type = slots[0].container.getType();
    return getWord({b.join({get(slots[0], type), get(slots[1], type)})});
  }

  Slot low = gatherInWord(slots.take_front(slots.size() / 2), bits);
  Slot high = gatherInWord(slots.drop_front(slots.size() / 2), bits);
  if (bits == 4 && total == 8) {
    auto getNibble = [&](Slot slot) {
      return b.mask(b.shift(slot.container, -static_cast<int>(slot.offset)),
                    0xf);
    };
    return {b.binary<LLVM::OrOp>(getNibble(low), b.shift(getNibble(high), 4))};
  }
  std::array<unsigned, 4> bytes = {};
  for (unsigned i = 0, half = total / 16; i < half; ++i) {
    bytes[i] = low.offset / 8 + i;
    bytes[half + i] = 4 + high.offset / 8 + i;
  }
  return {backend.permuteBytes(low.container, high.container, bytes)};
}

Value Packer::pack(ArrayRef<Slot> slots, unsigned bits, Type type) {
  unsigned total = slots.size() * getPitch(bits);
  if (bits > 1 && areAdjacent(slots, bits) &&
      slots[0].offset % std::min(total, 32U) == 0)
    return get(slots[0], type);
  if (all_of(slots, [](Slot slot) { return getConstant(slot.container) == 0; }))
    return b.zero(type);
  if (bits == 1 && total == 32)
    return b.resize(get(slots[0], b.getI1Type()), 32);
  if (total <= 32)
    return get(gatherInWord(slots, bits), type);

  unsigned partBits = std::max(bits, 32U), perPart = partBits / getPitch(bits);
  Type part = getBitWidth(getElementTypeOrSelf(type)) == partBits
                  ? getElementTypeOrSelf(type)
                  : b.getIntegerType(partBits);
  SmallVector<Value> parts;
  for (; !slots.empty(); slots = slots.drop_front(perPart))
    parts.push_back(pack(slots.take_front(perPart), bits, part));
  return b.bitcast(b.join(parts), type);
}

Value Packer::pack(ArrayRef<Slot> slots, unsigned bits) {
  return pack(slots, bits, getRawType(slots.size() * getPitch(bits)));
}

Registers Packer::unpack(Value container, unsigned count, unsigned bits) {
  Registers slots;
  for (unsigned index = 0; index < count; ++index)
    slots.push_back({container, index * getPitch(bits)});
  return slots;
}
