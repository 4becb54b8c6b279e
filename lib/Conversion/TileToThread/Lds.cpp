// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads and writes of LDS.

#include "Expansion.h"

#include "pumice/Algebra/WaveRead.h"
#include "llvm/Support/SaveAndRestore.h"

#include <map>

using namespace pumice;
using namespace pumice::thread;
using namespace pumice::tile;

Value Expansion::applyBases(Value value, ArrayRef<Bits> bases) {
  std::map<int, Bits> maskOfShift;
  for (auto [from, basis] : enumerate(bases))
    for (Bits bit : splitBits(basis))
      maskOfShift[static_cast<int>(llvm::Log2_32(bit) - from)] |= bit;
  Value result;
  for (auto [shift, mask] : maskOfShift) {
    Value part = b.mask(b.shift(value, shift), mask);
    result = result ? b.binary<LLVM::XOrOp>(result, part) : part;
  }
  return result ? result : b.i32(0);
}

FailureOr<LdsStage> Expansion::getStage(Operation *op, Value buffer, Value trip,
                                        uint64_t stage) {
  auto alloc = buffer.getDefiningOp<LdsAllocOp>();
  auto total = kernel->getAttrOfType<IntegerAttr>(kLdsBytesAttr);
  if (!alloc.getOffset() || !total)
    return op->emitOpError(
        "uses a buffer with no offset; run tile-plan-lds first");
  if (!lds)
    lds = createGlobal("lds", total.getInt(), {});

  LdsType type = alloc.getType();
  LdsStage result{type, static_cast<int64_t>(*alloc.getOffset()), b.i32(0)};
  int64_t stages = type.getStages();
  if (!trip || stages == 1) {
    result.start += static_cast<int64_t>(stage % stages) * type.getStageBytes();
    return result;
  }
  Value number = b.add(getScalar(trip), static_cast<int64_t>(stage));
  result.offset =
      b.multiply(llvm::isPowerOf2_64(stages)
                     ? b.mask(number, stages - 1)
                     : b.binary<LLVM::URemOp>(number, b.i32(stages)),
                 type.getStageBytes());
  return result;
}

Value Expansion::getLdsPointer(const LdsStage &stage, Indexer &indexer,
                               const LdsMap &map,
                               const ThreadMap::Vector &vector) {
  int64_t bits = stage.type.getElementType().getIntOrFloatBitWidth();
  const LdsMap::Base &base = map.bases[vector.first.base];
  Value offset =
      base.threadBases ? applyBases(backend->getThreadId(), *base.threadBases)
      : map.isSwizzled()
          ? applyBases(indexer.emit(base.index), map.getBasesOf(base))
          : indexer.emit(base.index);
  offset = b.shift(offset, static_cast<int>(llvm::Log2_64(bits)) - 3);
  // With the stage added first, one address register serves all the flips.
  bool isStaged =
      base.flipped &&
      stage.type.getStageBytes() % (bits << map.swizzle.size() >> 3) == 0;
  if (isStaged)
    offset = b.add(offset, stage.offset);
  if (base.flipped)
    offset = b.binary<LLVM::XOrOp>(offset, b.i32(base.flipped * bits / 8));
  int64_t constant = stage.start + vector.first.constant * bits / 8;
  int64_t immediate =
      constant >= 0 ? constant % backend->getLdsImmediateLimit() : 0;
  Value pointer = b.offsetPointer(
      lds, b.add(isStaged ? offset : b.add(offset, stage.offset),
                 constant - immediate));
  llvm::SaveAndRestore pinned(b.isPinned, true);
  return b.offsetPointer(pointer, b.i32(immediate));
}

Value Expansion::getLdsAddress(int64_t byte) {
  return b.add(b.pure<LLVM::PtrToIntOp>(b.getI32Type(), lds), byte);
}

unsigned Expansion::getLdsCycles(unsigned bytes) const {
  return llvm::divideCeil(std::max(bytes, 4U) << workgroup.laneBits,
                          workgroup.target->family.ldsBanks * 4);
}

static LdsMap getLdsMap(const ThreadMap &map, Value buffer,
                        const WaveRead *read = nullptr) {
  auto alloc = buffer.getDefiningOp<LdsAllocOp>();
  return LdsMap(
      map, alloc.getSwizzleBases(),
      read ? 1U << read->getVectorBits()
           : 128 / alloc.getType().getElementType().getIntOrFloatBitWidth());
}

namespace {
/// How a `tile.lds_load` is done.
struct Reading {
  /// Null for plain reads.
  const WaveRead *read;
  ThreadMap thread;
  LdsMap map;

  static Reading get(LdsLoadOp op, const Target &target);
};
} // namespace

/// Takes the fewest instructions, and plain reads where they are as few.
Reading Reading::get(LdsLoadOp op, const Target &target) {
  auto plan = [&](const LinearLayout &layout, const WaveRead *read) {
    ThreadMap thread(op.getMap().getValue(), layout);
    LdsMap map = getLdsMap(thread, op.getBuffer(), read);
    return Reading{read, std::move(thread), std::move(map)};
  };
  const LinearLayout &layout = *getLayout(op);
  Reading plain = plan(layout, nullptr);
  for (const Fetch &fetch : getFetches(layout, getElementBits(op), target)) {
    unsigned size = 1U << fetch.read->getVectorBits();
    if (plain.map.vectors.size() * size <= layout.getNumRegisters())
      continue;
    Reading traded = plan(fetch.layout, fetch.read);
    if (all_of(traded.map.vectors, [&](const ThreadMap::Vector &vector) {
          return vector.isWhole(size);
        }))
      return traded;
  }
  return plain;
}

std::vector<ThreadMap::Vector> Expansion::getLdsVectors(LdsLoadOp op) const {
  return Reading::get(op, *workgroup.target).map.vectors;
}

static LogicalResult checkWholeBytes(Operation *op, const LdsMap &map,
                                     unsigned bits) {
  for (const ThreadMap::Vector &vector : map.vectors)
    if (vector.size * bits < 8)
      return op->emitOpError("would access half a byte; widen the tile to i8");
  return success();
}

LogicalResult Expansion::expandLdsLoad(LdsLoadOp op) {
  FailureOr<LdsStage> stage =
      getStage(op, op.getBuffer(), op.getTrip(), op.getStage());
  auto [read, thread, map] = Reading::get(op, *workgroup.target);
  unsigned bits = getElementBits(op);
  if (failed(stage) || failed(checkWholeBytes(op, map, bits)))
    return failure();
  Indexer indexer(*this, std::move(thread), op.getSymbols());
  Registers result(indexer.map.addresses.size());
  for (const ThreadMap::Vector &vector : map.vectors) {
    Value data = backend->readLds(getLdsPointer(*stage, indexer, map, vector),
                                  packer.getRawType(vector.size * bits), read,
                                  getLdsCycles(vector.size * bits / 8));
    for (auto [reg, position] : vector.registers)
      result[reg] = {data, position * bits};
  }
  registers[op] = std::move(result);
  return success();
}

LogicalResult Expansion::expandLdsStore(LdsStoreOp op) {
  FailureOr<LdsStage> stage =
      getStage(op, op.getBuffer(), op.getTrip(), op.getStage());
  const LinearLayout &layout = getLayoutOf(op.getValue());
  Indexer indexer(*this, op, layout);
  LdsMap map = getLdsMap(indexer.map, op.getBuffer());
  unsigned bits = getElementBits(op.getValue());
  if (failed(stage) || failed(checkWholeBytes(op, map, bits)))
    return failure();
  // Lanes may write the same at once, but waves would race.
  Value isFirst = isFirstCopy(layout.getReplicatedThreadBits() >>
                              workgroup.laneBits << workgroup.laneBits);
  for (const ThreadMap::Vector &vector : map.vectors) {
    Value pointer = getLdsPointer(*stage, indexer, map, vector);
    Value data = packVector(op.getValue(), vector);
    unsigned bytes = vector.size * bits / 8;
    b.guard(indexer.emitCondition(indexer.map.validities[vector.first.validity],
                                  isFirst),
            b.getWork(Unit::LdsWrite, getLdsCycles(bytes)), {}, [&] {
              return LLVM::StoreOp::create(b, b.loc, data, pointer, bytes);
            });
  }
  return success();
}
