// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Accesses to global memory and LDS.

#include "Expansion.h"

#include "mlir/IR/TypeUtilities.h"
#include "pumice/Analysis/LdsMap.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace pumice;
using namespace pumice::thread;
using namespace pumice::tile;

static constexpr unsigned kGlobalAddressSpace = 1, kLdsAddressSpace = 3;

static Value createGlobal(ThreadBuilder &b, LLVM::LLVMFuncOp function,
                          const Twine &suffix, int64_t bytes,
                          Attribute contents, unsigned addressSpace) {
  OpBuilder outside(function);
  auto global = LLVM::GlobalOp::create(
      outside, b.loc, LLVM::LLVMArrayType::get(b.getI8Type(), bytes),
      /*isConstant=*/contents != nullptr, LLVM::Linkage::Internal,
      (function.getName() + "." + suffix).str(), contents, /*alignment=*/16,
      addressSpace);
  OpBuilder entry = OpBuilder::atBlockBegin(&function.front());
  return LLVM::AddressOfOp::create(entry, b.loc, global);
}

Value Expansion::getLds() {
  if (!lds)
    lds =
        createGlobal(b, function, "lds",
                     kernel->getAttrOfType<IntegerAttr>(kLdsBytesAttr).getInt(),
                     {}, kLdsAddressSpace);
  return lds;
}

void Expansion::expandLiteral(rock::LiteralOp op) {
  auto elements = cast<DenseElementsAttr>(op.getValue());
  unsigned bits = op.getType().getElementTypeBitWidth();
  std::string bytes(llvm::divideCeil(elements.size() * bits, 8), 0);
  size_t offset = 0;
  for (const APInt &value :
       elements.bitcast(b.getIntegerType(bits)).getValues<APInt>()) {
    for (unsigned bit = 0; bit < bits; bit += 8)
      bytes[(offset + bit) / 8] |=
          static_cast<char>(value.getZExtValue() >> bit << offset % 8);
    offset += bits;
  }
  registers[op] = {{createGlobal(b, function, "literal" + Twine(numLiterals++),
                                 static_cast<int64_t>(bytes.size()),
                                 b.getStringAttr(bytes), kGlobalAddressSpace)}};
}

void Expansion::expandResource(BufferRsrcOp op) {
  const IndexMap &map = op.getMap().getValue();
  Indexer indexer(*this, op, scalarLayout);
  Value base = b.offsetPointer(registers[op.getBuffer()][0].container,
                               indexer.emit(map.index, 64));
  Value bytes = b.integer(static_cast<int64_t>(op.getBytes()), b.getI64Type());
  if (Value valid = indexer.emitCondition(map.validity))
    bytes = b.resize(b.select(valid, b.resize(bytes, 32), b.i32(0)), 64);
  registers[op] = {{backend->makeResource(base, bytes, op.getFlags())}};
}

void Expansion::expandIndex(MappedOpInterface op) {

  Indexer indexer(*this, op, getLayoutOf(op->getResult(0)));
  Registers &result = registers[op->getResult(0)];
  for (const ThreadMap::Address &address : indexer.map.addresses) {
    Value value;
    if (isa<IndexOp>(op))
      value = b.add(indexer.emit(indexer.map.bases[address.base]),
                    address.constant);
    else
      value = indexer.emitCondition(indexer.map.validities[address.validity]);
    result.push_back({value ? value : b.integer(1, b.getI1Type())});
  }
}

//===----------------------------------------------------------------------===//
// Global memory
//===----------------------------------------------------------------------===//

static std::vector<ThreadMap::Vector> getVectors(const ThreadMap &map,
                                                 unsigned bits) {
  return map.getVectors(128 / bits, bits < 8 ? 2 : 1);
}

/// True in one of each set of threads that hold copies; null if there are none.
static Value isFirstCopy(ThreadBuilder &b, Backend &backend, Bits copies) {
  if (!copies)
    return {};
  return b.compare(LLVM::ICmpPredicate::eq,
                   b.mask(backend.getThreadId(), copies), 0);
}

static IndexExpr getByteOffset(const ThreadMap &map,
                               const ThreadMap::Vector &vector, unsigned bits) {
  return ((map.bases[vector.first.base] + vector.first.constant) * bits)
      .floorDiv(8);
}

/// Splits an offset into parts that are never negative where the access is
/// valid.
static BufferAddress getBufferAddress(ThreadBuilder &b, Backend &backend,
                                      Indexer &indexer, Value resource,
                                      const ThreadMap::Vector &vector,
                                      unsigned bits, Value also) {
  IndexExpr offset = getByteOffset(indexer.map, vector, bits);
  IndexExpr ofThread = offset.filter([&](const IndexExpr::Term &term) {
    return term.atom->variables & indexer.map.getFieldVariables();
  });
  IndexExpr uniform = offset.withoutConstant() - ofThread;
  int64_t least = offset.getRange().lo, immediate = 0;
  if (least < 0) {
    std::tie(ofThread, uniform) = std::pair(offset, 0);
  } else {
    immediate = least % backend.getImmediateLimit();
    ofThread = ofThread - ofThread.getRange().lo;
    uniform = uniform - uniform.getRange().lo + (least - immediate);
  }

  Value threadOffset = indexer.emit(ofThread);
  SmallVector<Value> conditions =
      indexer.emitBounds(indexer.map.validities[vector.first.validity]);
  if (also)
    conditions.insert(conditions.begin(), also);
  // What is known outside the loop is applied outside, and the rest at once.
  Value masked = b.i32(backend.getMaskedOffset()), pending;
  for (auto [index, condition] : enumerate(conditions)) {
    pending = pending ? b.binary<LLVM::AndOp>(pending, condition) : condition;
    if (index + 1 == conditions.size() ||
        b.getDepth(conditions[index + 1]) >
            std::max(b.getDepth(pending), b.getDepth(threadOffset)))
      threadOffset = b.select(std::exchange(pending, {}), threadOffset, masked);
  }
  Value uniformOffset = indexer.emit(uniform);
  // The sum must stay beside the access to become its immediate.
  llvm::SaveAndRestore pinned(b.isPinned, true);
  if (immediate)
    threadOffset =
        b.pure<LLVM::AddOp>(b.getI32Type(), threadOffset, b.i32(immediate),
                            LLVM::IntegerOverflowFlags::nuw);
  return {resource, threadOffset, uniformOffset};
}

static bool isNeverWritten(Value buffer) {
  if (auto resource = buffer.getDefiningOp<BufferRsrcOp>())
    buffer = resource.getBuffer();
  auto isLoad = llvm::IsaPred<LoadOp>;
  return all_of(buffer.getUsers(), [&](Operation *user) {
    return isLoad(user) ||
           (isa<BufferRsrcOp>(user) && all_of(user->getUsers(), isLoad));
  });
}

void Expansion::expandLoad(LoadOp op) {
  Indexer indexer(*this, op, getLayoutOf(op));
  Value buffer = registers[op.getBuffer()][0].container;
  unsigned bits = std::max(getElementBits(op), 4U);
  bool isUnordered = isNeverWritten(op.getBuffer());
  Registers result(indexer.map.addresses.size(),
                   {b.zero(b.getIntegerType(getElementBits(op)))});
  for (const ThreadMap::Vector &vector : getVectors(indexer.map, bits)) {
    Type type = packer.getRawType(std::max(vector.size * bits, 8U));
    Value data;
    if (isa<ResourceType>(op.getBuffer().getType())) {
      data = b.record(backend->load(getBufferAddress(b, *backend, indexer,
                                                     buffer, vector, bits, {}),
                                    type),
                      Unit::GlobalRead)
                 ->getResult(0);
    } else {
      Value pointer = b.offsetPointer(
          buffer, indexer.emit(getByteOffset(indexer.map, vector, bits), 64));
      data = guard(
          indexer.emitCondition(indexer.map.validities[vector.first.validity]),
          Unit::GlobalRead, type, [&] {
            return LLVM::LoadOp::create(b, b.loc, type, pointer,
                                        std::max(bits / 8, 1U));
          });
    }
    b.work[data.getDefiningOp()].isUnordered = isUnordered;
    if (vector.size * bits < 8) {
      IndexExpr half =
          (indexer.map.bases[vector.first.base] + vector.first.constant).mod(2);
      data = b.binary<LLVM::LShrOp>(b.resize(data, 32), indexer.emit(half * 4));
    }
    if (!isTile(op))
      data = backend->makeUniform(data);
    for (auto [reg, position] : vector.registers)
      result[reg] = {data, position * bits};
  }
  registers[op] = std::move(result);
}

static Value packVector(Packer &packer, const Registers &source,
                        const ThreadMap::Vector &vector, unsigned bits) {
  SmallVector<Slot> slots(vector.size);
  for (auto [reg, position] : vector.registers)
    slots[position] = source[reg];
  return packer.pack(slots, bits);
}

void Expansion::expandStore(StoreOp op) {
  const LinearLayout &layout = getLayoutOf(op.getValue());
  Indexer indexer(*this, op, layout);
  Value buffer = registers[op.getBuffer()][0].container;
  const Registers &source = registers[op.getValue()];
  Type element = getElementTypeOrSelf(op.getValue());
  unsigned bits = getElementBits(op.getValue());
  Value isFirst = isFirstCopy(b, *backend, layout.getReplicatedThreadBits());

  auto write = [&](const ThreadMap::Vector &vector, Value data) {
    if (isa<ResourceType>(op.getBuffer().getType())) {
      BufferAddress address =
          getBufferAddress(b, *backend, indexer, buffer, vector, bits, isFirst);
      b.record(op.getAccumulate() ? backend->atomicAdd(address, data)
                                  : backend->store(address, data),
               Unit::GlobalWrite);
      return;
    }
    Value pointer = b.offsetPointer(
        buffer, indexer.emit(getByteOffset(indexer.map, vector, bits), 64));
    guard(indexer.emitCondition(indexer.map.validities[vector.first.validity],
                                isFirst),
          Unit::GlobalWrite, {}, [&] {
            return op.getAccumulate() ? backend->atomicAdd(pointer, data)
                                      : LLVM::StoreOp::create(
                                            b, b.loc, data, pointer, bits / 8);
          });
  };
  if (!op.getAccumulate()) {
    for (const ThreadMap::Vector &vector : getVectors(indexer.map, bits))
      write(vector, packVector(packer, source, vector, bits));
    return;
  }
  for (const ThreadMap::Vector &vector : indexer.map.getVectors(1, 1))
    for (unsigned reg : make_first_range(vector.registers))
      write(vector, packer.get(source[reg], element));
}

//===----------------------------------------------------------------------===//
// LDS
//===----------------------------------------------------------------------===//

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

static bool isTransposing(Operation *op, const Workgroup &workgroup) {
  if (!isa<LdsLoadOp>(op) || !op->hasAttr(kTransposingAttr))
    return false;
  const LinearLayout &layout = *getLayout(op->getResult(0));
  return workgroup.target->family.hasTransposingRead &&
         getElementBits(op->getResult(0)) == 16 &&
         layout.registers.size() >= 2 && layout.lanes[0] && layout.lanes[1];
}

static LdsMap getLdsMap(const ThreadMap &map, Value buffer, bool transposes) {
  auto alloc = buffer.getDefiningOp<LdsAllocOp>();
  ArrayRef<int32_t> swizzle = alloc.getSwizzle().value_or(ArrayRef<int32_t>());
  return LdsMap(map, Bases(swizzle.begin(), swizzle.end()),
                (transposes ? 64 : 128) /
                    alloc.getType().getElementType().getIntOrFloatBitWidth());
}

template <typename Op>
LogicalResult Expansion::expandLdsAccess(Op op, Value tile) {
  constexpr bool kIsWrite = std::is_same_v<Op, LdsStoreOp>;
  auto alloc = op.getBuffer().template getDefiningOp<LdsAllocOp>();
  if (!alloc.getOffset() || !kernel->getAttrOfType<IntegerAttr>(kLdsBytesAttr))
    return op.emitOpError(
        "uses a buffer with no offset; run tile-plan-lds first");
  LdsType type = alloc.getType();
  unsigned bits = getElementBits(tile);
  int toBytes = static_cast<int>(llvm::Log2_32(bits)) - 3;
  const LinearLayout &layout = getLayoutOf(tile);
  bool transposes = isTransposing(op, workgroup);
  Indexer indexer(*this, op,
                  transposes ? getLayoutBeforeTransposing(layout) : layout);
  LdsMap map = getLdsMap(indexer.map, op.getBuffer(), transposes);

  auto start = static_cast<int64_t>(*alloc.getOffset());
  Value stageOffset = b.i32(0);
  if (op.getTrip() && type.getStages() > 1) {
    Value trip =
        b.add(getScalar(op.getTrip()), static_cast<int64_t>(op.getStage()));
    stageOffset =
        b.multiply(type.getStages() == 2
                       ? b.mask(trip, 1)
                       : b.binary<LLVM::URemOp>(trip, b.i32(type.getStages())),
                   type.getStageBytes());
  } else {
    start += op.getStage() % type.getStages() * type.getStageBytes();
  }
  // Lanes may write the same at once, but waves would race.
  Value isFirst =
      isFirstCopy(b, *backend,
                  kIsWrite ? layout.getReplicatedThreadBits() >>
                                 workgroup.laneBits << workgroup.laneBits
                           : 0);

  Registers result(indexer.map.addresses.size());
  for (const ThreadMap::Vector &vector : map.vectors) {
    if (vector.size * bits < 8)
      return op.emitOpError("would access half a byte; widen the tile to i8");
    if (transposes &&
        (vector.size != 4 || any_of(vector.registers, [](auto entry) {
           return entry.first % 4 != entry.second;
         })))
      return op.emitOpError("cannot transpose: its first two lane bits are not "
                            "neighbours in LDS");
    const LdsMap::Base &base = map.bases[vector.first.base];
    Value offset =
        base.threadBases ? applyBases(backend->getThreadId(), *base.threadBases)
        : map.isSwizzled()
            ? applyBases(indexer.emit(base.index), map.getBasesOf(base))
            : indexer.emit(base.index);
    offset = b.shift(offset, toBytes);
    // With the stage added first, one address register serves all the flips.
    bool isStaged =
        base.flipped &&
        type.getStageBytes() % (int64_t(bits) << map.swizzle.size() >> 3) == 0;
    if (isStaged)
      offset = b.add(offset, stageOffset);
    if (base.flipped)
      offset = b.binary<LLVM::XOrOp>(offset,
                                     b.i32(int64_t(base.flipped) * bits / 8));
    // An instruction adds up to 16 bits for free.
    int64_t constant = start + vector.first.constant * bits / 8;
    int64_t immediate = constant >= 0 ? constant & 0xffff : 0;
    Value pointer = b.offsetPointer(
        getLds(), b.add(isStaged ? offset : b.add(offset, stageOffset),
                        constant - immediate));
    {
      llvm::SaveAndRestore pinned(b.isPinned, true);
      pointer = b.offsetPointer(pointer, b.i32(immediate));
    }

    unsigned bytes = vector.size * bits / 8;
    unsigned cycles =
        llvm::divideCeil(std::max(bytes, 4U) << workgroup.laneBits,
                         workgroup.target->family.ldsBanks * 4);
    if constexpr (kIsWrite) {
      Value data = packVector(packer, registers[tile], vector, bits);
      guard(indexer.emitCondition(indexer.map.validities[vector.first.validity],
                                  isFirst),
            Unit::LdsWrite, {}, [&] {
              return LLVM::StoreOp::create(b, b.loc, data, pointer, bytes);
            });
      b.work[&b.getBlock()->back()].cycles = cycles;
    } else {
      // LLVM sinks a plain load towards its use in a later block, even past a
      // barrier.
      Value data =
          transposes
              ? backend->readTransposing(pointer)->getResult(0)
              : LLVM::LoadOp::create(b, b.loc, packer.getRawType(bytes * 8),
                                     pointer, bytes, /*isVolatile=*/true)
                    .getResult();
      b.record(data.getDefiningOp(), Unit::LdsRead, cycles);
      for (auto [reg, position] : vector.registers)
        result[reg] = {data, position * bits};
    }
  }
  if (!kIsWrite)
    registers[tile] = std::move(result);
  return success();
}

template LogicalResult Expansion::expandLdsAccess(LdsLoadOp, Value);
template LogicalResult Expansion::expandLdsAccess(LdsStoreOp, Value);

std::optional<RegisterGroups> Expansion::getLoadGroups(Operation *op) {
  Value tile = op->getResult(0);
  bool transposes = isTransposing(op, workgroup);
  ThreadMap map(cast<MappedOpInterface>(op).getMapAttr().getValue(),
                transposes ? getLayoutBeforeTransposing(getLayoutOf(tile))
                           : getLayoutOf(tile));
  RegisterGroups groups;
  size_t count = 0;
  for (const ThreadMap::Vector &vector :
       isa<LoadOp>(op)
           ? getVectors(map, std::max(getElementBits(tile), 4U))
           : getLdsMap(map, op->getOperand(0), transposes).vectors) {
    if (vector.registers.size() != vector.size)
      return std::nullopt;
    groups.push_back(to_vector<8>(make_first_range(vector.registers)));
    count += vector.size;
  }
  return count == map.addresses.size() ? std::optional(groups) : std::nullopt;
}
