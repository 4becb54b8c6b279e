// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads at offsets that are known only at run time. They are loads in which the
// register that holds the offset is a part of each address's base.

#include "Expansion.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

#include <numeric>

using namespace pumice;
using namespace pumice::thread;
using namespace pumice::tile;

/// No vector has more than 2^5 elements.
static constexpr unsigned kMaxZeroBits = 5;

/// How many low bits are sure to be 0 in all elements of `value`, or, if
/// `skipsNegative`, in those that are not negative. It looks at `budget` ops.
static unsigned countZeroBits(Value value, bool skipsNegative, int &budget) {
  if (APInt known; matchPattern(value, m_ConstantInt(&known)))
    return skipsNegative && known.isNegative()
               ? kMaxZeroBits
               : std::min(known.countr_zero(), kMaxZeroBits);
  Operation *op = value.getDefiningOp();
  if (!op || --budget < 0)
    return 0;
  auto count = [&](unsigned operand, bool skips = false) {
    return countZeroBits(op->getOperand(operand), skips, budget);
  };
  unsigned bits =
      TypeSwitch<Operation *, unsigned>(op)
          .Case<BroadcastOp, ConvertLayoutOp, arith::ExtSIOp>(
              [&](auto) { return count(0, skipsNegative); })
          .Case<arith::ExtUIOp, arith::TruncIOp>([&](auto) { return count(0); })
          .Case([&](arith::SelectOp) {
            unsigned first = count(1, skipsNegative);
            return std::min(first, count(2, skipsNegative));
          })
          .Case<arith::AddIOp, arith::SubIOp, arith::OrIOp, arith::MinSIOp,
                arith::MaxSIOp>([&](auto) {
            unsigned first = count(0);
            return std::min(first, count(1));
          })
          .Case([&](arith::AndIOp) {
            unsigned second = count(1);
            return std::max(second, count(0));
          })
          .Case([&](arith::MulIOp) {
            unsigned second = count(1);
            return second + count(0);
          })
          .Case([&](arith::ShLIOp shift) -> unsigned {
            APInt amount;
            return count(0) +
                   (matchPattern(shift.getRhs(), m_ConstantInt(&amount))
                        ? amount.getLimitedValue(kMaxZeroBits)
                        : 0);
          })
          .Case([](IndexOp index) {
            const IndexExpr &expr = index.getMap().getValue().index;
            return llvm::countr_zero<uint64_t>(expr.getCoefficientGcd() |
                                               expr.getConstant());
          })
          .Default([](Operation *) { return 0; });
  return std::min(bits, kMaxZeroBits);
}

/// A number of elements that every valid offset is a multiple of.
static int64_t getOffsetMultiple(GatherOp op) {
  int budget = 64;
  int64_t multiple = int64_t(1) << countZeroBits(op.getOffsets(), true, budget);
  return op.getBuffer()
             ? multiple
             : llvm::divideCeilSigned(multiple * 8, getElementBits(op));
}

/// The register of the offsets that belongs to register `reg` of the result.
static unsigned getOffsetRegister(GatherOp op, unsigned reg) {
  const LinearLayout &result = *getLayout(op),
                     &offsets = *getLayout(op.getOffsets());
  SmallVector<int64_t> at = result.shape.getCoordinates(result.getElement(reg));
  for (auto [coordinate, extent] : zip(at, offsets.shape.getExtents()))
    coordinate %= extent;
  return offsets.getRegister(offsets.shape.getElement(at));
}

std::vector<ThreadMap::Vector> Expansion::getGatherVectors(GatherOp op) const {
  ThreadMap map(op.getMap().getValue(), getLayoutOf(op));
  unsigned bits = std::max(getElementBits(op), 4U), numBases = map.bases.size();
  for (auto [reg, address] : enumerate(map.addresses))
    address.base += numBases * getOffsetRegister(op, reg);
  int64_t multiple = getOffsetMultiple(op);
  std::vector<ThreadMap::Vector> vectors = groupIntoVectors(
      map.addresses, 128 / bits,
      std::max(workgroup.target->family.pointerAlignment * 8 / bits, 1U),
      [&](unsigned base) {
        return std::gcd(map.bases[base % numBases].getCoefficientGcd(),
                        multiple);
      });
  for (ThreadMap::Vector &vector : vectors)
    vector.first.base %= numBases;
  erase_if(vectors, [&](const ThreadMap::Vector &vector) {
    return map.validities[vector.first.validity].isNever();
  });
  return vectors;
}

GlobalAddress Expansion::getGatherAddress(Indexer &indexer, Value buffer,
                                          const IndexExpr &bytes, Value offset,
                                          Value condition) {
  if (!buffer || !isa<ResourceType>(buffer.getType())) {
    Value base =
        buffer
            ? b.offsetPointer(registers[buffer][0].container, offset)
            : b.pure<LLVM::IntToPtrOp>(
                  Type(b.getType<LLVM::LLVMPointerType>(kGlobalAddressSpace)),
                  offset);
    return {getPointer(indexer, base, bytes), {}, {}, condition};
  }

  // The sum may wrap on its way, but what the immediate leaves of it must not
  // be negative.
  Descriptors &descriptors = *backend->getDescriptors();
  int64_t immediate = std::max<int64_t>(bytes.getRange().lo, 0) %
                      descriptors.getImmediateLimit();
  Value threadOffset =
      b.select(condition, b.add(indexer.emit(bytes - immediate), offset),
               b.i32(descriptors.getMaskedOffset()));
  llvm::SaveAndRestore pinned(b.isPinned, true);
  if (immediate)
    threadOffset =
        b.pure<LLVM::AddOp>(b.getI32Type(), threadOffset, b.i32(immediate),
                            LLVM::IntegerOverflowFlags::nuw);
  return {registers[buffer][0].container, threadOffset, b.i32(0), {}};
}

void Expansion::expandGather(GatherOp op) {
  Indexer indexer(*this, op, getLayoutOf(op));
  Value buffer = op.getBuffer();
  unsigned bits = std::max(getElementBits(op), 4U);
  unsigned width = buffer && isa<ResourceType>(buffer.getType()) ? 32 : 64;
  int elementsToBytes = buffer ? static_cast<int>(llvm::Log2_32(bits)) - 3 : 0;
  bool isUnordered = !buffer || isNeverWritten(buffer);
  Registers result(indexer.map.addresses.size(),
                   {b.zero(b.getIntegerType(getElementBits(op)))});
  for (const ThreadMap::Vector &vector : getGatherVectors(op)) {
    Value offset =
        packer.get(registers[op.getOffsets()]
                            [getOffsetRegister(op, vector.registers[0].first)],
                   b.getI64Type());
    Value condition = b.compare(LLVM::ICmpPredicate::sge, offset, 0);
    if (Value valid = indexer.emitCondition(
            indexer.map.validities[vector.first.validity]))
      condition = b.binary<LLVM::AndOp>(valid, condition);
    IndexExpr index =
        indexer.map.bases[vector.first.base] + vector.first.constant;
    // Only the whole sum tells which byte a lone half is in.
    bool isHalf = vector.size * bits < 8;
    if (isHalf)
      offset = b.add(offset, indexer.emit(std::exchange(index, 0), 64));
    Value bytes = elementsToBytes < 0
                      ? b.resize(b.shift(offset, elementsToBytes), width)
                      : b.shift(b.resize(offset, width), elementsToBytes);
    Value data = backend->load(
        getGatherAddress(indexer, buffer, (index * bits).floorDiv(8), bytes,
                         condition),
        packer.getRawType(std::max(vector.size * bits, 8U)),
        getAlignment(vector, bits), isUnordered);
    if (isHalf)
      data = b.binary<LLVM::LShrOp>(
          b.resize(data, 32), b.shift(b.mask(b.resize(offset, 32), 1), 2));
    for (auto [reg, position] : vector.registers)
      result[reg] = {data, position * bits};
  }
  registers[op] = std::move(result);
}
