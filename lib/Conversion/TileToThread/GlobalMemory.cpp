// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Addresses in global memory, and accesses to it.

#include "Expansion.h"

#include "mlir/IR/TypeUtilities.h"
#include "pumice/Support/Diagnostics.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace pumice;
using namespace pumice::thread;
using namespace pumice::tile;

Value Expansion::createGlobal(const Twine &suffix, int64_t bytes,
                              Attribute contents, unsigned alignment) {
  OpBuilder outside(function);
  auto global = LLVM::GlobalOp::create(
      outside, b.loc, LLVM::LLVMArrayType::get(b.getI8Type(), bytes),
      /*isConstant=*/isa_and_nonnull<StringAttr>(contents),
      LLVM::Linkage::Internal, (function.getName() + "." + suffix).str(),
      contents, alignment, contents ? kGlobalAddressSpace : kLdsAddressSpace);
  if (!contents)
    backend->configureLds(global);
  OpBuilder entry = OpBuilder::atBlockBegin(&function.front());
  return LLVM::AddressOfOp::create(entry, b.loc, global);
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
  registers[op] = {{createGlobal("literal" + Twine(numLiterals++),
                                 static_cast<int64_t>(bytes.size()),
                                 b.getStringAttr(bytes))}};
}

void Expansion::expandMisalignment(MisalignmentOp op) {
  Value address = b.pure<LLVM::PtrToIntOp>(
      b.getI64Type(), registers[op.getBuffer()][0].container);
  registers[op] = {{b.mask(b.resize(address, 32), op.getBytes() - 1)}};
}

LogicalResult Expansion::expandResource(BufferRsrcOp op) {
  Descriptors *descriptors = backend->getDescriptors();
  if (!descriptors)
    return emitUnsupported(op.getLoc())
           << workgroup.target->chip << " has no buffer descriptors; compile "
           << "the original module for it";
  const IndexMap &map = op.getMap().getValue();
  Indexer indexer(*this, op, scalarLayout);
  Value base = b.offsetPointer(registers[op.getBuffer()][0].container,
                               indexer.emit(map.index, 64));
  Value bytes = b.integer(static_cast<int64_t>(op.getBytes()), b.getI64Type());
  if (Value valid = indexer.emitCondition(map.validity))
    bytes = b.resize(b.select(valid, b.resize(bytes, 32), b.i32(0)), 64);
  registers[op] = {{descriptors->makeDescriptor(base, bytes, op.getFlags())}};
  return success();
}

void Expansion::expandIndex(MappedOpInterface op) {
  Indexer indexer(*this, op, getLayoutOf(op->getResult(0)));
  Registers &result = registers[op->getResult(0)];
  for (const ThreadMap::Address &address : indexer.map.addresses) {
    Value value;
    if (isa<IndexOp>(op))
      value = b.add(indexer.emit(indexer.map.bases[address.base],
                                 getElementBits(op->getResult(0))),
                    address.constant);
    else
      value = indexer.emitCondition(indexer.map.validities[address.validity]);
    result.push_back({value ? value : b.integer(1, b.getI1Type())});
  }
}

std::vector<ThreadMap::Vector>
Expansion::getGlobalVectors(const ThreadMap &map, unsigned bits) const {
  return map.getVectors(
      128 / bits,
      std::max(workgroup.target->family.pointerAlignment * 8 / bits, 1U));
}

unsigned Expansion::getAlignment(const ThreadMap::Vector &vector,
                                 unsigned bits) const {
  return std::max({std::min(vector.size * bits / 8,
                            workgroup.target->family.pointerAlignment),
                   bits / 8, 1U});
}

Value Expansion::isFirstCopy(Bits copies) {
  if (!copies)
    return {};
  return b.compare(LLVM::ICmpPredicate::eq,
                   b.mask(backend->getThreadId(), copies), 0);
}

static IndexExpr getThreadPart(const Indexer &indexer,
                               const IndexExpr &offset) {
  return offset.filter([&](const IndexExpr::Term &term) {
    return term.atom->variables & indexer.map.getFieldVariables();
  });
}

/// Each part of the offset is made as rarely as it changes, and in 32 bits if
/// those will do.
Value Expansion::getPointer(Indexer &indexer, Value buffer,
                            const IndexExpr &offset) {
  IndexExpr ofThread = getThreadPart(indexer, offset);
  SmallVector<Value> parts;
  for (const IndexExpr &part :
       {ofThread, offset.withoutConstant() - ofThread}) {
    IndexRange range = part.getRange();
    parts.push_back(range.lo >= 0 && range.hi <= INT32_MAX
                        ? b.resize(indexer.emit(part), 64)
                        : indexer.emit(part, 64));
  }
  if (b.getDepth(parts[0]) > b.getDepth(parts[1]))
    std::swap(parts[0], parts[1]);
  Value pointer = b.offsetPointer(b.offsetPointer(buffer, parts[0]), parts[1]);
  llvm::SaveAndRestore pinned(b.isPinned, true);
  return b.offsetPointer(pointer,
                         b.integer(offset.getConstant(), b.getI64Type()));
}

GlobalAddress Expansion::getAddress(Indexer &indexer, Value buffer,
                                    const ThreadMap::Vector &vector,
                                    unsigned bits, Value also,
                                    bool takesImmediate) {
  IndexExpr offset =
      ((indexer.map.bases[vector.first.base] + vector.first.constant) * bits)
          .floorDiv(8);
  const Validity &validity = indexer.map.validities[vector.first.validity];
  Value base = registers[buffer][0].container;
  if (!isa<ResourceType>(buffer.getType()))
    return {getPointer(indexer, base, offset),
            {},
            {},
            indexer.emitCondition(validity, also)};

  // No part of the offset may be negative where the access is valid.
  Descriptors &descriptors = *backend->getDescriptors();
  IndexExpr ofThread = getThreadPart(indexer, offset);
  IndexExpr uniform = offset.withoutConstant() - ofThread;
  int64_t least = offset.getRange().lo, immediate = 0;
  if (least < 0) {
    std::tie(ofThread, uniform) = std::pair(offset, 0);
  } else {
    immediate = takesImmediate ? least % descriptors.getImmediateLimit() : 0;
    ofThread = ofThread - ofThread.getRange().lo;
    uniform = uniform - uniform.getRange().lo + (least - immediate);
  }

  Value threadOffset = indexer.emit(ofThread);
  SmallVector<Value> conditions = indexer.emitBounds(validity);
  if (also)
    conditions.insert(conditions.begin(), also);
  // What is known outside the loop is applied outside, and the rest at once.
  Value masked = b.i32(descriptors.getMaskedOffset()), pending;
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
  return {base, threadOffset, uniformOffset, {}};
}

void Expansion::expandLoad(LoadOp op) {
  Indexer indexer(*this, op, getLayoutOf(op));
  unsigned bits = std::max(getElementBits(op), 4U);
  bool isUnordered = isNeverWritten(op.getBuffer());
  Registers result(indexer.map.addresses.size(),
                   {b.zero(b.getIntegerType(getElementBits(op)))});
  for (const ThreadMap::Vector &vector : getGlobalVectors(indexer.map, bits)) {
    Value data =
        backend->load(getAddress(indexer, op.getBuffer(), vector, bits),
                      packer.getRawType(std::max(vector.size * bits, 8U)),
                      getAlignment(vector, bits), isUnordered);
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

Value Expansion::packVector(Value tile, const ThreadMap::Vector &vector) {
  SmallVector<Slot> slots(vector.size);
  for (auto [reg, position] : vector.registers)
    slots[position] = registers[tile][reg];
  return packer.pack(slots, getElementBits(tile));
}

void Expansion::expandStore(StoreOp op) {
  Value tile = op.getValue();
  const LinearLayout &layout = getLayoutOf(tile);
  Indexer indexer(*this, op, layout);
  unsigned bits = getElementBits(tile);
  Value isFirst = isFirstCopy(layout.getReplicatedThreadBits());
  auto getTarget = [&](const ThreadMap::Vector &vector) {
    GlobalAddress address =
        getAddress(indexer, op.getBuffer(), vector, bits, isFirst);
    if (isWorkspace(op.getBuffer()))
      address.cachePolicy = workgroup.target->family.writeThroughPolicy;
    return address;
  };
  if (!op.getAccumulate()) {
    for (const ThreadMap::Vector &vector :
         getGlobalVectors(indexer.map, bits)) {
      Value data = packVector(tile, vector);
      backend->store(getTarget(vector), data, getAlignment(vector, bits));
    }
    return;
  }
  for (const ThreadMap::Vector &vector : indexer.map.getVectors(1, 1)) {
    for (unsigned reg : make_first_range(vector.registers)) {
      Value data = packer.get(registers[tile][reg], getElementTypeOrSelf(tile));
      backend->atomicAdd(getTarget(vector), data);
    }
  }
}
