// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Scalar loads, from an address or through a buffer descriptor, and the scalar
// stores and atomics of gfx9 and gfx10.1.

#include "Isa/Addressing.h"
#include "Isa/CachePolicy.h"
#include "Isa/Transfer.h"
#include "Workgroup.h"

using namespace llvm;
using namespace pumice;
using namespace pumice::sim;

/// Reads `bytes` bytes into `words`. Returns false if the wave has failed.
static bool load(Wave &wave, uint64_t address, unsigned bytes,
                 uint32_t *words) {
  const GlobalMemory &memory = wave.group->dispatch.memory;
  // LLVM widens a load to a power of two where its alignment shows that this
  // cannot fault, so such a load may run past the end.
  bool mayBeWidened = address % bit_ceil(bytes) == 0;
  const Region *region = memory.find(address, mayBeWidened ? 1 : bytes);
  if (!region) {
    wave.fail("it loads " + Twine(bytes) + " bytes at " +
              memory.describe(address) + ", outside the launch's buffers");
    return false;
  }
  bytes = std::min<uint64_t>(bytes, region->base + region->size - address);
  if (region->isOutput)
    wave.group->awaitTurn(*wave.current);
  region->read(address, words, bytes);
  if (memory.getSlot(address) >= GlobalMemory::kFirstBufferSlot)
    wave.group->counters.globalBytesRead += bytes;
  return wave.group->logAccess(wave, *region, address, bytes);
}

static InstructionPtr decodeLoad(Syntax &syntax, const Kernel &kernel) {
  StringRef name = syntax.mnemonic;
  bool isBuffer = name.consume_front("s_buffer_load_");
  if (!isBuffer && !name.consume_front("s_load_"))
    return nullptr;
  std::optional<Transfer> transfer = Transfer::parse(name);
  if (!transfer || syntax.operands.size() != 3)
    return nullptr;
  Operand result = syntax.operands[0], base = syntax.operands[1];
  Operand offset = syntax.operands[2];
  int64_t immediate = syntax.takeInteger("offset").value_or(0);
  CachePolicy policy(syntax, *kernel.chip);
  uint64_t scale = syntax.takeFlag("scale_offset") ? transfer->bytes : 1;

  InstructionPtr instruction = makeInstruction(
      Unit::ScalarMemory, [=, transfer = *transfer](Wave &wave) {
        uint64_t distance =
            immediate +
            (offset.isRegister() ? wave.get32(offset) * scale : offset.integer);
        uint64_t address = wave.getPair(base.reg);
        uint64_t bytes = transfer.bytes, piece = std::min<uint64_t>(bytes, 4);
        std::array<uint32_t, 16> words;
        words.fill(isBuffer ? 0 : kPoison);
        if (isBuffer) {
          uint64_t records = 0;
          std::tie(address, records) = getBaseAndRecords(
              &wave.scalars[base.reg], *wave.group->dispatch.chip);
          bytes =
              std::min(bytes, records - std::min(records, distance)) & -piece;
        }
        // The low bits of the address are ignored.
        if (bytes &&
            !load(wave, (address + distance) & -piece, bytes, &words[0]))
          return;
        if (piece < 4)
          words[0] = transfer.isSigned
                         ? SignExtend32(words[0], 8 * piece)
                         : words[0] & maskTrailingOnes<uint32_t>(8 * piece);
        for (unsigned i = 0; i < result.count; ++i)
          wave.setScalar(result.reg + i, 1, words[i]);
      });
  instruction->queue = Queue::Scalar;
  instruction->effects = policy.getEffects(Access::Read);
  instruction->writesInOrder = false;
  instruction->addRead(base);
  instruction->addRead(offset);
  instruction->addWrite(result);
  return instruction;
}

namespace {
struct ScalarWrite final : sim::Instruction {
  ScalarWrite() : Instruction(Unit::ScalarMemory) {}
  void execute(Wave &wave) const override;

  Operand data, base, offset;
  int64_t immediate = 0;
  unsigned bytes = 0;
  std::optional<AtomicOp> atomic;
  bool returns = false;
};
} // namespace

void ScalarWrite::execute(Wave &wave) const {
  Workgroup &group = *wave.group;
  uint64_t distance = offset.isRegister() ? wave.get32(offset) : offset.integer;
  uint64_t address = (wave.getPair(base.reg) + immediate + distance) & ~3ull;
  const Region *region = group.dispatch.memory.find(address, bytes);
  if (!region || (atomic && address % bytes))
    return wave.fail("it stores " + Twine(bytes) + " bytes at " +
                     group.dispatch.memory.describe(address) +
                     (region ? ", but an atomic must be aligned to its size"
                             : ", outside the launch's buffers"));
  group.awaitTurn(*this);
  LaneBytes stored;
  std::memcpy(stored.data(), &wave.scalars[data.reg], bytes);
  uint64_t old = 0;
  if (atomic) {
    uint64_t value = 0, expected = 0;
    std::memcpy(&value, stored.data(), bytes);
    if (atomic->compares)
      std::memcpy(&expected, &wave.scalars[data.reg + bytes / 4], bytes);
    group.readForAtomic(wave, *region, address, bytes, &old);
    value = atomic->apply(old, value, expected);
    std::memcpy(stored.data(), &value, bytes);
  }
  if (group.store(wave, "it", *region, address, bytes, stored.data()) &&
      returns) {
    wave.setScalar(data.reg, bytes / 4, old);
    group.counters.globalBytesRead += bytes;
  }
}

static InstructionPtr decodeWrite(Syntax &syntax, const Kernel &kernel) {
  StringRef name = syntax.mnemonic;
  if (!name.starts_with("s_"))
    return nullptr;
  auto op = std::make_unique<ScalarWrite>();
  if (name.consume_front("s_store_")) {
    op->access = Access::Write;
    op->bytes = Transfer::parse(name).value_or(Transfer()).bytes;
  } else if (name.consume_front("s_atomic_")) {
    op->access = Access::Atomic;
    op->atomic = AtomicOp::parse(name);
    op->bytes = op->atomic ? op->atomic->bytes : 0;
  }
  if (!op->bytes || syntax.operands.size() != 3)
    return nullptr;
  CachePolicy policy(syntax, *kernel.chip);
  // Without glc a store stays in the scalar cache, which is not simulated.
  if (!op->atomic && !policy.returnsOldValue())
    return nullptr;
  op->data = syntax.operands[0];
  op->base = syntax.operands[1];
  op->offset = syntax.operands[2];
  op->immediate = syntax.takeInteger("offset").value_or(0);
  op->returns = op->atomic && policy.returnsOldValue();
  op->queue = Queue::Scalar;
  op->effects = policy.getEffects(op->access);
  op->writesInOrder = false;
  for (const Operand &operand : syntax.operands)
    op->addRead(operand);
  if (op->returns)
    op->addWrite(op->data.reg, op->bytes / 4);
  return op;
}

InstructionPtr pumice::sim::decodeScalarMemory(Syntax &syntax,
                                               const Kernel &kernel) {
  return syntax.mnemonic.contains("_load_") ? decodeLoad(syntax, kernel)
                                            : decodeWrite(syntax, kernel);
}
