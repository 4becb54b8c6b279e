// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that move elements between registers and lanes.

#include "Expansion.h"

#include "pumice/Algebra/LayoutConversion.h"
#include "llvm/ADT/MapVector.h"

using namespace pumice;
using namespace pumice::thread;
using namespace pumice::tile;

void Expansion::expandBroadcast(BroadcastOp op) {
  const LinearLayout &from = getLayoutOf(op.getSource()), &to = getLayoutOf(op);
  Registers result;
  for (unsigned reg = 0, count = to.getNumRegisters(); reg < count; ++reg) {
    SmallVector<int64_t> at = to.shape.getCoordinates(to.getElement(reg));
    at.truncate(from.shape.getRank());
    for (auto [coordinate, wide, narrow] :
         zip(at, to.shape.getExtents(), from.shape.getExtents()))
      coordinate /= wide / narrow;
    result.push_back(
        registers[op.getSource()][from.getRegister(from.shape.getElement(at))]);
  }
  registers[op] = std::move(result);
}

Value Expansion::isThreadBitSet(unsigned bit) {
  return b.compare(LLVM::ICmpPredicate::ne,
                   b.mask(backend->getThreadId(), 1U << bit), 0);
}

std::pair<Value, Value> Expansion::transpose(Value x, Value y, unsigned bit) {
  if (auto pair = backend->transpose(x, y, bit); pair.first)
    return pair;
  Value isSet = isThreadBitSet(bit);
  Value received = backend->readPartner(b.select(isSet, x, y), bit);
  return {b.select(isSet, received, x), b.select(isSet, y, received)};
}

/// The i32 words of a packed value, and the reverse.
static SmallVector<Value> toWords(Packer &packer, Value packed) {
  SmallVector<Value> words;
  for (unsigned offset = 0; offset < getBitWidth(packed.getType());
       offset += 32)
    words.push_back(packer.getWord({packed, offset}).container);
  return words;
}

static Value fromWords(ThreadBuilder &b, ArrayRef<Value> words) {
  return words.size() == 1 ? words[0] : b.join(words);
}

LogicalResult Expansion::expandConversion(ConvertLayoutOp op) {
  LinearLayout layout = getLayoutOf(op.getSource());
  const LinearLayout &target = getLayoutOf(op);
  unsigned bits = getElementBits(op);
  std::optional<ConversionPlan> plan = planLaneConversion(layout, target, bits);
  if (!plan)
    return op.emitOpError(
        "moves elements between waves; run tile-stage-through-lds first");

  // Moves the registers a word at a time, from `layout` to `next`. `move` gets
  // the words without and with the bit `split`, and gives those without and
  // with the bit `joined`. Either bit may be zero.
  Registers current = registers[op.getSource()];
  using Pair = std::pair<Value, Value>;
  auto step = [&](const LinearLayout &next, Bits split, Bits joined,
                  function_ref<Pair(Value, Value)> move) {
    SmallVector<int64_t> elements;
    for (unsigned reg = 0; reg < current.size(); ++reg)
      if (!(layout.getElement(reg) & split))
        elements.push_back(layout.getElement(reg));
    Registers result(next.getNumRegisters());
    size_t perWord = bits == 1 ? 1 : std::max(32 / bits, 1U);
    for (ArrayRef<int64_t> rest = elements; !rest.empty();) {
      ArrayRef<int64_t> chunk =
          rest.take_front(llvm::bit_floor(std::min(perWord, rest.size())));
      rest = rest.drop_front(chunk.size());
      auto read = [&](Bits bit) {
        return toWords(
            packer,
            packer.pack(map_to_vector(
                            chunk,
                            [&](int64_t element) {
                              return current[layout.getRegister(element | bit)];
                            }),
                        bits));
      };
      SmallVector<Value> low = read(0), high = read(split);
      for (auto [x, y] : zip(low, high))
        std::tie(x, y) = move(x, y);
      for (auto [words, bit] :
           {std::pair(&high, joined), std::pair(&low, Bits(0))})
        for (auto [element, slot] :
             zip(chunk,
                 Packer::unpack(fromWords(b, *words), chunk.size(), bits)))
          result[next.getRegister(element | bit)] = slot;
    }
    current = std::move(result);
    layout = next;
  };

  for (auto [bit, incoming] : plan->steps) {
    Bases threads = layout.getThreadBases();
    Bits outgoing = std::exchange(threads[bit], incoming);
    step(LinearLayout::deal(layout.shape, threads, workgroup.laneBits,
                            workgroup.waveBits, layout.registers),
         incoming, outgoing, [&](Value x, Value y) -> Pair {
           if (outgoing)
             return transpose(x, y, bit);
           Value kept = b.select(isThreadBitSet(bit), y, x);
           return {kept, kept};
         });
  }
  if (plan->permutesLanes) {
    Span held(layout.lanes);
    Value source = applyBases(backend->getThreadId(),
                              map_to_vector<8>(target.lanes, [&](Bits basis) {
                                return held.solve(basis).value_or(0);
                              }));
    step(target, 0, 0, [&](Value word, Value) -> Pair {
      Value moved = backend->readLane(word, source);
      return {moved, moved};
    });
  }

  Registers &result = registers[op];
  for (unsigned reg = 0; reg < current.size(); ++reg)
    result.push_back(current[layout.getRegister(target.getElement(reg))]);
  return success();
}

/// Elements that share a limit are compared as one, by their maximum.
void Expansion::expandExceeds(ExceedsOp op) {
  Type f32 = b.getF32Type();
  llvm::MapVector<Value, Value> greatest;
  for (auto [slot, limit] :
       zip(registers.at(op.getValues()), registers.at(op.getLimits()))) {
    Value value = packer.get(slot, f32);
    Value &known = greatest[packer.get(limit, f32)];
    known = known ? combine(rock::Combiner::MaxNumber, known, value) : value;
  }
  Value exceeds;
  for (auto [limit, value] : greatest) {
    Value test = b.pure<LLVM::FCmpOp>(b.getI1Type(), LLVM::FCmpPredicate::ogt,
                                      value, limit);
    exceeds = exceeds ? b.binary<LLVM::OrOp>(exceeds, test) : test;
  }
  registers[op] = {{backend->holdsInAnyLane(exceeds)}};
}

void Expansion::expandReduction(PartialReduceOp op) {
  const LinearLayout &from = getLayoutOf(op.getSource()), &to = getLayoutOf(op);
  Type element = op.getType().getElementType();
  unsigned bits = getElementBits(op);
  SmallVector<SmallVector<Slot>> parts(to.getNumRegisters());
  for (auto [reg, slot] : enumerate(registers[op.getSource()])) {
    SmallVector<int64_t> at = from.shape.getCoordinates(from.getElement(reg));
    for (auto [coordinate, before, after] :
         zip(at, from.shape.getExtents(), to.shape.getExtents()))
      if (after != before)
        coordinate = 0;
    parts[to.getRegister(to.shape.getElement(at))].push_back(slot);
  }

  Registers result;
  for (ArrayRef<Slot> slots : parts) {
    SmallVector<Slot> halves;
    bool isLongSum = element.isF32() &&
                     op.getCombiner() == rock::Combiner::Sum &&
                     slots.size() > 2 && slots.size() % 2 == 0;
    if (isLongSum && !packsF32()) {
      // Two chains need not wait for each other, and RDNA issues them as one.
      halves.assign(slots.begin(), slots.begin() + 2);
      for (auto [index, slot] : enumerate(slots.drop_front(2)))
        halves[index % 2] = {combine(op.getCombiner(),
                                     packer.get(halves[index % 2], element),
                                     packer.get(slot, element))};
      slots = halves;
    } else if (isLongSum) {
      Value sums;
      for (; !slots.empty(); slots = slots.drop_front(2)) {
        Value pair =
            packer.pack(slots.take_front(2), 32, VectorType::get(2, element));
        sums = sums ? combine(op.getCombiner(), sums, pair) : pair;
      }
      slots = halves = Packer::unpack(sums, 2, 32);
    }
    Value value = packer.get(slots[0], element);
    for (Slot slot : drop_begin(slots))
      value = combine(op.getCombiner(), value, packer.get(slot, element));

    for (auto [bit, before, after] : enumerate(from.lanes, to.lanes)) {
      if (!before || after)
        continue;
      SmallVector<Value> own = toWords(packer, packer.pack({{value}}, bits)),
                         other = own;
      for (auto [x, y] : zip(own, other)) {
        auto pair = backend->transpose(x, y, bit);
        std::tie(x, y) =
            pair.first ? pair : std::pair(x, backend->readPartner(y, bit));
      }
      value =
          combine(op.getCombiner(), packer.get({fromWords(b, other)}, element),
                  packer.get({fromWords(b, own)}, element));
    }
    result.push_back({value});
  }
  registers[op] = std::move(result);
}
