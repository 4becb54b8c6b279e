// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The one place that knows AMD's instructions.

#include "pumice/Target/Backend.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace pumice;
using namespace pumice::thread;

namespace {
class AmdBackend final : public Backend, public Descriptors {
public:
  AmdBackend(ThreadBuilder &b, const tile::Workgroup &workgroup)
      : Backend(b, workgroup), family(workgroup.target->family) {}

  void configure(LLVM::LLVMFuncOp kernel) override;

  Value getThreadId() override {
    return b.intrinsic("amdgcn.workitem.id.x", b.getI32Type(), {});
  }
  Value getWaveId() override {
    return b.intrinsic("amdgcn.readfirstlane", b.getI32Type(),
                       Backend::getWaveId());
  }
  Value getWorkgroupId() override {
    return b.intrinsic("amdgcn.workgroup.id.x", b.getI32Type(), {});
  }
  void barrier() override;
  void beginPhase(bool multiplies) override {
    b.record(
        b.call("amdgcn.s.setprio", {}, b.integer(multiplies, b.getI16Type())),
        multiplies ? Unit::MatrixPhase : Unit::VectorPhase);
  }
  void globalBarrier() override;
  void deviceFence(LLVM::AtomicOrdering ordering) override {
    Backend::deviceFence(ordering);
    // LLVM 22 drops the wait for a write-back or an invalidation.
    waitForMemory();
  }

  Descriptors *getDescriptors() override { return this; }
  Value makeDescriptor(Value base, Value bytes, uint32_t flags) override {
    constexpr unsigned kResourceAddressSpace = 8;
    return b.intrinsic("amdgcn.make.buffer.rsrc",
                       b.getType<LLVM::LLVMPointerType>(kResourceAddressSpace),
                       {base, b.zero(b.getI16Type()), bytes, b.i32(flags)});
  }
  int64_t getMaskedOffset() const override { return int64_t(1) << 31; }
  int64_t getImmediateLimit() const override { return 4096; }
  Value load(const GlobalAddress &address, Type type, unsigned alignment,
             bool isUnordered) override {
    if (!address.hasDescriptor())
      return Backend::load(address, type, alignment, isUnordered);
    Operation *op = access("load", address, {}, type);
    b.record(op, b.getWork(Unit::GlobalRead, 0, isUnordered));
    return op->getResult(0);
  }
  void store(const GlobalAddress &address, Value value,
             unsigned alignment) override {
    if (!address.hasDescriptor())
      return Backend::store(address, value, alignment);
    b.record(access("store", address, value, {}, address.cachePolicy),
             Unit::GlobalWrite);
  }
  void atomicAdd(const GlobalAddress &address, Value value) override {
    if (!address.hasDescriptor())
      return Backend::atomicAdd(address, value);
    b.record(access(value.getType().isF32() ? "atomic.fadd" : "atomic.add",
                    address, value, value.getType(), family.deviceAtomicPolicy),
             Unit::GlobalWrite);
  }
  StringRef getDeviceScope() const override { return "agent"; }

  int64_t getLdsImmediateLimit() const override { return 1 << 16; }
  Value readLds(Value pointer, Type type, const WaveRead *read,
                unsigned cycles) override {
    // LLVM sinks a plain load towards its use in a later block, even past a
    // barrier.
    Operation *op =
        read ? b.call("amdgcn." + read->name,
                      VectorType::get(4, b.getI16Type()), pointer)
             : LLVM::LoadOp::create(b, b.loc, type, pointer,
                                    getBitWidth(type) / 8, /*isVolatile=*/true);
    return b.record(op, Unit::LdsRead, cycles)->getResult(0);
  }

  void copyToLds(const GlobalAddress &source, Value pointer,
                 int64_t offset) override {
    hasCopies = true;
    Value destination = b.offsetPointer(pointer, b.i32(offset));
    b.record(b.call("amdgcn.raw.ptr.buffer.load.lds", {},
                    {source.base, destination, b.i32(16), source.threadOffset,
                     source.uniformOffset, b.i32(0), b.i32(0)}),
             Unit::Copy);
  }
  void awaitCopies(uint64_t, uint64_t vectors) override {
    constexpr int64_t kOtherCounters = 0x0f70;
    auto count = static_cast<int64_t>(std::min<uint64_t>(vectors, 63));
    clobberMemory();
    b.record(b.call("amdgcn.s.waitcnt", {},
                    b.i32(kOtherCounters | (count & 15) | count >> 4 << 14)),
             Unit::Barrier);
  }

  Value makeUniform(Value word) override {
    return b.intrinsic("amdgcn.readfirstlane", b.getI32Type(), word);
  }
  Value holdsInAnyLane(Value condition) override {
    return b.compare(
        LLVM::ICmpPredicate::ne,
        b.call("amdgcn.ballot", b.getIntegerType(family.waveSize), condition)
            ->getResult(0),
        0);
  }
  Value readLane(Value word, Value lane) override {
    return onWord("amdgcn.ds.bpermute", {b.shift(lane, 2), word});
  }
  Value readPartner(Value word, unsigned bit) override;
  std::pair<Value, Value> transpose(Value x, Value y, unsigned bit) override;

  Value permuteBytes(Value low, Value high,
                     std::array<unsigned, 4> bytes) override {
    return b.intrinsic(
        "amdgcn.perm", b.getI32Type(),
        {high, low,
         b.i32(bytes[0] | bytes[1] << 8 | bytes[2] << 16 | bytes[3] << 24)});
  }

  Value multiply(const MatrixInstruction &instruction, Value x, Value y,
                 Value accumulator, ArrayRef<Scale> scales) override;
  bool hasDotProduct(Type element) const override {
    return family.hasVectorDot && (element.isInteger(8) || element.isF16());
  }
  Value addDotProduct(Type element, Value x, Value y,
                      Value accumulator) override;

  Value narrowToHalves(Value pair) override;

  Value exp2(Value x) override {
    return b.intrinsic("amdgcn.exp2", x.getType(), x);
  }
  Value reciprocal(Value x) override {
    return b.intrinsic("amdgcn.rcp", x.getType(), x);
  }
  Value sqrt(Value x) override {
    return b.intrinsic("amdgcn.sqrt", x.getType(), x);
  }
  Value rsqrt(Value x) override {
    return b.intrinsic("amdgcn.rsq", x.getType(), x);
  }
  Value clamp(Value x, Value low, Value high) override {
    return b.intrinsic("amdgcn.fmed3", x.getType(), {x, low, high});
  }
  Value widenFloat8(Type type, Value word, unsigned byte) override;

private:
  Operation *access(StringRef name, const GlobalAddress &address, Value value,
                    Type type, uint32_t cachePolicy = 0);

  unsigned getGeneration() const {
    return llvm::AMDGPU::getIsaVersion(workgroup.target->chip).Major;
  }
  void waitForMemory();

  /// Keeps LLVM from moving any access across this point.
  void clobberMemory() {
    b.record(LLVM::InlineAsmOp::create(
                 b, b.loc, TypeRange(), ValueRange(), "", "~{memory}",
                 /*has_side_effects=*/true, /*is_align_stack=*/false,
                 LLVM::tailcallkind::TailCallKind::None, nullptr, nullptr),
             Unit::Barrier);
  }

  /// An op across lanes must not leave its block, so it is not `pure`.
  Value onWord(StringRef name, ArrayRef<Value> args) {
    return b.call(name, b.getI32Type(), args)->getResult(0);
  }

  const Family &family;
  bool hasCopies = false;
};
} // namespace

void AmdBackend::configure(LLVM::LLVMFuncOp kernel) {
  kernel.setCConv(LLVM::CConv::AMDGPU_KERNEL);
  SmallVector<std::pair<std::string, std::string>> attributes;
  auto add = [&](const Twine &name, const Twine &value) {
    attributes.emplace_back(name.str(), value.str());
  };
  unsigned threads = workgroup.getNumThreads();
  add("amdgpu-flat-work-group-size", Twine(threads) + "," + Twine(threads));
  add("uniform-work-group-size", "true");
  // In IEEE mode each maximum needs a further instruction to quiet its inputs.
  add("amdgpu-ieee", "false");
  // Accumulators in AGPRs would have to be copied out for any arithmetic.
  if (workgroup.target->registerFile > family.maxRegisters)
    add("amdgpu-agpr-alloc", "0");
  // What LLVM's attributor would find, without the time that it takes.
  for (StringRef input :
       {"completion-action", "default-queue", "dispatch-id", "dispatch-ptr",
        "flat-scratch-init", "heap-ptr", "hostcall-ptr", "implicitarg-ptr",
        "lds-kernel-id", "multigrid-sync-arg", "queue-ptr", "workgroup-id-y",
        "workgroup-id-z", "workitem-id-y", "workitem-id-z", "cluster-id-x",
        "cluster-id-y", "cluster-id-z"})
    add("amdgpu-no-" + input, "");
  setAttributes(kernel, attributes);
  // LLVM preloads as many as there are registers for. It keeps a prologue that
  // loads them, for firmware that cannot.
  if (family.preloadsArguments)
    for (unsigned index = 0; index < kernel.getNumArguments(); ++index)
      kernel.setArgAttr(index, LLVM::LLVMDialect::getInRegAttrName(),
                        b.getUnitAttr());
}

void AmdBackend::barrier() {
  // Fences on LDS alone leave global loads in flight.
  auto fence = [&](LLVM::AtomicOrdering ordering) {
    auto op = LLVM::FenceOp::create(b, b.loc, ordering, "workgroup");
    op->setDiscardableAttr(
        LLVM::LLVMDialect::getMmraAttrName(),
        b.getAttr<LLVM::MMRATagAttr>("amdgpu-synchronize-as", "local"));
    b.record(op, Unit::Barrier);
  };
  // A wave read cannot be volatile, and LLVM would sink it past the fences.
  if (!family.waveReads.empty() || hasCopies)
    clobberMemory();
  // This fence would wait for all copies.
  if (!hasCopies)
    fence(LLVM::AtomicOrdering::release);
  // LLVM may drop the fence's own wait at the top of a loop, judging by the
  // first trip alone. It keeps one that is asked for.
  constexpr int64_t kLdsOnlyBeforeGfx11 = 0xc07f, kLdsOnlyOnGfx11 = 0xfc07;
  unsigned generation = getGeneration();
  b.record(generation >= 12
               ? b.call("amdgcn.s.wait.dscnt", {}, b.zero(b.getI16Type()))
               : b.call("amdgcn.s.waitcnt", {},
                        b.i32(generation == 11 ? kLdsOnlyOnGfx11
                                               : kLdsOnlyBeforeGfx11)),
           Unit::Barrier);
  b.record(b.call("amdgcn.s.barrier", {}, {}), Unit::Barrier);
  fence(LLVM::AtomicOrdering::acquire);
}

/// gfx10 and gfx11 count stores apart, and no intrinsic waits for those. There
/// LLVM keeps the wait of a fence.
void AmdBackend::waitForMemory() {
  if (getGeneration() < 12) {
    b.record(b.call("amdgcn.s.waitcnt", {}, b.i32(0)), Unit::Fence);
    return;
  }
  for (StringRef counter : {"loadcnt", "storecnt", "dscnt"})
    b.record(b.call("amdgcn.s.wait." + counter, {}, b.zero(b.getI16Type())),
             Unit::Fence);
}

void AmdBackend::globalBarrier() {
  auto fence = [&](LLVM::AtomicOrdering ordering) {
    b.record(LLVM::FenceOp::create(b, b.loc, ordering, "workgroup"),
             Unit::Fence);
  };
  if (!family.waveReads.empty())
    clobberMemory();
  fence(LLVM::AtomicOrdering::release);
  // Another wave's write-back covers only stores that have reached the L2.
  waitForMemory();
  b.record(b.call("amdgcn.s.barrier", {}, {}), Unit::Fence);
  fence(LLVM::AtomicOrdering::acquire);
}

Operation *AmdBackend::access(StringRef name, const GlobalAddress &address,
                              Value value, Type type, uint32_t cachePolicy) {
  SmallVector<Value> args = {address.base, address.threadOffset,
                             address.uniformOffset, b.i32(cachePolicy)};
  if (value)
    args.insert(args.begin(), value);
  return b.call("amdgcn.raw.ptr.buffer." + name, type, args);
}

Value AmdBackend::readPartner(Value word, unsigned bit) {
  constexpr int64_t kSwapNeighbours = 0xb1, kSwapPairs = 0x4e,
                    kRotateBy8 = 0x128, kRowXor = 0x160;
  Value yes = b.integer(1, b.getI1Type()), no = b.zero(b.getI1Type());
  auto dpp = [&](int64_t control) {
    return onWord("amdgcn.update.dpp",
                  {b.poison(word.getType()), word, b.i32(control), b.i32(0xf),
                   b.i32(0xf), yes});
  };
  if (bit < 2)
    return dpp(bit ? kSwapPairs : kSwapNeighbours);
  if (bit == 3)
    return dpp(kRotateBy8);
  if (family.hasRowXor && bit == 2)
    return dpp(kRowXor | 4);
  if (family.hasRowXor)
    return onWord("amdgcn.permlanex16",
                  {b.poison(word.getType()), word, b.i32(0x76543210),
                   b.i32(0xfedcba98), yes, no});
  if (bit < 5)
    return onWord("amdgcn.ds.swizzle", {word, b.i32(0x1f | 1 << (10 + bit))});
  return readLane(word,
                  b.binary<LLVM::XOrOp>(b.mask(getThreadId(), 63), b.i32(32)));
}

std::pair<Value, Value> AmdBackend::transpose(Value x, Value y, unsigned bit) {
  if (!family.hasPermlaneSwap || bit < 4)
    return {};
  Value no = b.zero(b.getI1Type());
  Value pair = b.call("amdgcn.permlane" + Twine(1 << bit) + ".swap",
                      LLVM::LLVMStructType::getLiteral(
                          b.getContext(), {x.getType(), y.getType()}),
                      {x, y, no, no})
                   ->getResult(0);
  return {LLVM::ExtractValueOp::create(b, b.loc, pair, 0),
          LLVM::ExtractValueOp::create(b, b.loc, pair, 1)};
}

Value AmdBackend::multiply(const MatrixInstruction &instruction, Value x,
                           Value y, Value accumulator, ArrayRef<Scale> scales) {
  using Carrier = MatrixInstruction::Carrier;
  Type element = instruction.carrier == Carrier::I16   ? Type(b.getI16Type())
                 : instruction.carrier == Carrier::I32 ? b.getI32Type()
                 : instruction.carrier == Carrier::I64 ? b.getI64Type()
                 : instruction.a == OperandType::F16   ? Type(b.getF16Type())
                 : instruction.a == OperandType::BF16  ? Type(b.getBF16Type())
                                                       : b.getF32Type();
  int64_t count = getBitWidth(x.getType()) / getBitWidth(element);
  Type carrier = count == 1 ? element : VectorType::get(count, element);

  SmallVector<Value> args;
  for (StringRef word : llvm::split(instruction.arguments, ' ')) {
    if (word == "a" || word == "b")
      args.push_back(b.bitcast(word == "a" ? x : y, carrier));
    else if (word == "c")
      args.push_back(accumulator);
    else if (word.starts_with("s"))
      args.append(
          {b.i32(scales[word == "sb"].byte), scales[word == "sb"].word});
    else if (unsigned bits = 0;
             !word.drop_front().split(':').first.getAsInteger(10, bits))
      args.push_back(b.integer(word.back() - '0', b.getIntegerType(bits)));
  }
  return b
      .record(b.call("amdgcn." + instruction.getIntrinsic(),
                     accumulator.getType(), args),
              Unit::Matrix, instruction.cycles)
      ->getResult(0);
}

Value AmdBackend::addDotProduct(Type element, Value x, Value y,
                                Value accumulator) {
  Value noClamp = b.zero(b.getI1Type());
  if (element.isInteger(8))
    return b.intrinsic("amdgcn.sdot4", accumulator.getType(),
                       {x, y, accumulator, noClamp});

  Type pair = VectorType::get(2, element);
  return b.intrinsic(
      "amdgcn.fdot2", accumulator.getType(),
      {b.bitcast(x, pair), b.bitcast(y, pair), accumulator, noClamp});
}

/// A mixed multiply-add rounds into either half of a register, which saves the
/// packing. LLVM keeps the product with 1 as long as it cannot see the factor.
Value AmdBackend::narrowToHalves(Value pair) {
  if (!family.narrowsByMixedFma)
    return {};
  Value one = b.bitcast(
      b.intrinsic("amdgcn.readfirstlane", b.getI32Type(), b.i32(0x3f800000)),
      b.getF32Type());
  auto narrow = [&](unsigned half) {
    return b.pure<LLVM::FPTruncOp>(
        Type(b.getF16Type()),
        b.binary<LLVM::FMulOp>(b.extract(pair, half), one));
  };
  return b.join({narrow(0), narrow(1)});
}

Value AmdBackend::widenFloat8(Type type, Value word, unsigned byte) {
  bool isNative = family.nativeFp8 == OperandType::E4M3
                      ? isa<Float8E4M3FNType, Float8E5M2Type>(type)
                      : family.nativeFp8 &&
                            isa<Float8E4M3FNUZType, Float8E5M2FNUZType>(type);
  if (!isNative)
    return {};
  return b.intrinsic(isa<Float8E4M3FNType, Float8E4M3FNUZType>(type)
                         ? "amdgcn.cvt.f32.fp8"
                         : "amdgcn.cvt.f32.bf8",
                     b.getF32Type(), {word, b.i32(byte)});
}

std::unique_ptr<Backend>
thread::createAmdBackend(ThreadBuilder &builder,
                         const tile::Workgroup &workgroup) {
  return std::make_unique<AmdBackend>(builder, workgroup);
}
