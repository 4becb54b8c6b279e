// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The instructions of PTX, but for the asynchronous ones of sm_90a. The target
// exists to run the shared passes on real silicon.

#include "pumice/Target/Backend.h"

#include "HopperAsync.h"
#include "llvm/ADT/StringExtras.h"

using namespace pumice;
using namespace pumice::thread;

namespace {
class HopperBackend final : public Backend {
public:
  using Backend::Backend;

  void configure(LLVM::LLVMFuncOp kernel) override {
    kernel.setCConv(LLVM::CConv::PTX_Kernel);
    unsigned threads = workgroup.getNumThreads() +
                       (roles ? workgroup.getProducers().getNumThreads() : 0);
    // ptxas would otherwise spill to make room for more workgroups.
    SmallVector<std::pair<std::string, std::string>> attributes = {
        {"nvvm.reqntid", llvm::utostr(threads)}, {"nvvm.minctasm", "1"}};
    if (roles)
      attributes.emplace_back("nvvm.maxnreg",
                              llvm::itostr(roles->launchRegisters));
    setAttributes(kernel, attributes);
    if (workgroup.target->family.hasWaveRoles)
      async = createHopperAsyncOps(b, kernel);
  }
  AsyncOps *getAsyncOps() override { return async.get(); }
  /// Only the launch can give more than 48 KiB.
  void configureLds(LLVM::GlobalOp lds) override {
    lds.setLinkage(LLVM::Linkage::External);
    lds.setGlobalType(LLVM::LLVMArrayType::get(b.getI8Type(), 0));
    lds.setAlignment(1024);
  }

  /// The producers follow the consumers, who are a multiple of them.
  Value getThreadId() override {
    Value thread = getSpecial("tid.x");
    return roles && roles->isInProducer
               ? b.mask(thread, workgroup.getNumThreads() - 1)
               : thread;
  }
  Value getWorkgroupId() override { return getSpecial("ctaid.x"); }
  void barrier() override { b.record(synchronize(), Unit::Barrier); }
  void globalBarrier() override { b.record(synchronize(), Unit::Fence); }

  Value load(const GlobalAddress &address, Type type, unsigned alignment,
             bool isUnordered) override;

  StringRef getDeviceScope() const override { return "device"; }

  int64_t getLdsImmediateLimit() const override { return 1 << 23; }
  Value readLds(Value pointer, Type type, const WaveRead *read,
                unsigned cycles) override;

  void copyToLds(const GlobalAddress &source, Value pointer,
                 int64_t offset) override {
    Value ofLane = b.shift(b.mask(getThreadId(), 31), 4);
    Value destination =
        b.offsetPointer(b.offsetPointer(pointer, ofLane), b.i32(offset));
    // The bytes that are not read are zeros.
    Value bytes = source.condition
                      ? b.select(source.condition, b.i32(16), b.i32(0))
                      : b.i32(16);
    b.record(b.call("nvvm.cp.async.cg.shared.global.16.s", {},
                    {destination, source.base, bytes}),
             Unit::Copy);
  }
  void endCopy() override {
    b.record(b.call("nvvm.cp.async.commit.group", {}, {}), Unit::Copy);
  }
  void awaitCopies(uint64_t copies, uint64_t) override {
    b.record(b.call("nvvm.cp.async.wait.group", {},
                    b.i32(static_cast<int64_t>(copies))),
             Unit::Barrier);
  }

  Value makeUniform(Value word) override { return word; }
  Value holdsInAnyLane(Value condition) override {
    return b.call("nvvm.vote.any.sync", b.getI1Type(), {b.i32(-1), condition})
        ->getResult(0);
  }
  Value readLane(Value word, Value lane) override {
    return shuffle("idx", word, lane);
  }
  Value readPartner(Value word, unsigned bit) override {
    return shuffle("bfly", word, b.i32(1 << bit));
  }
  Value permuteBytes(Value low, Value high,
                     std::array<unsigned, 4> bytes) override {
    return b.intrinsic(
        "nvvm.prmt", b.getI32Type(),
        {low, high,
         b.i32(bytes[0] | bytes[1] << 4 | bytes[2] << 8 | bytes[3] << 12)});
  }

  Value multiply(const MatrixInstruction &instruction, Value x, Value y,
                 Value accumulator, ArrayRef<Scale> scales) override;
  bool hasDotProduct(Type element) const override {
    return element.isInteger(8);
  }
  Value addDotProduct(Type, Value x, Value y, Value accumulator) override {
    return b.intrinsic("nvvm.idp4a.s.s", b.getI32Type(), {x, y, accumulator});
  }

  Value exp2(Value x) override { return onFloat("ex2.approx.ftz", x); }
  Value reciprocal(Value x) override { return onFloat("rcp.approx.ftz.f", x); }
  Value sqrt(Value x) override { return onFloat("sqrt.approx.f", x); }
  Value rsqrt(Value x) override { return onFloat("rsqrt.approx.f", x); }
  Value clamp(Value x, Value low, Value high) override {
    Value raised = b.intrinsic("maxnum", x.getType(), {x, low});
    return b.intrinsic("minnum", x.getType(), {raised, high});
  }

private:
  Operation *synchronize() {
    if (dotsReadLds)
      async->fenceForDots();
    if (roles)
      return b.call("nvvm.barrier.cta.sync.aligned.count", {},
                    {b.i32(1), b.i32(workgroup.getNumThreads())});
    // The aligned form promises that all threads run this very instruction.
    return b.call(wavesLag ? "nvvm.barrier.cta.sync.all"
                           : "nvvm.barrier.cta.sync.aligned.all",
                  {}, b.i32(0));
  }
  Value getSpecial(StringRef name) {
    return b.intrinsic(("nvvm.read.ptx.sreg." + name).str(), b.getI32Type(),
                       {});
  }
  Value onFloat(StringRef name, Value x) {
    return b.intrinsic(("nvvm." + name).str(), x.getType(), x);
  }
  Value shuffle(StringRef mode, Value word, Value lane) {
    return b
        .call("nvvm.shfl.sync." + mode + ".i32", b.getI32Type(),
              {b.i32(-1), word, lane, b.i32(31)})
        ->getResult(0);
  }

  /// PTX's instructions give several registers, which LLVM has as a struct.
  Type getTuple(Type element, size_t count) {
    return LLVM::LLVMStructType::getLiteral(b.getContext(),
                                            SmallVector<Type>(count, element));
  }
  SmallVector<Value> getParts(Operation *op);

  std::unique_ptr<AsyncOps> async;
};
} // namespace

SmallVector<Value> HopperBackend::getParts(Operation *op) {
  auto tuple = dyn_cast<LLVM::LLVMStructType>(op->getResult(0).getType());
  if (!tuple)
    return {op->getResult(0)};
  SmallVector<Value> parts;
  for (int64_t index : llvm::seq<int64_t>(std::ssize(tuple.getBody())))
    parts.push_back(
        LLVM::ExtractValueOp::create(b, b.loc, op->getResult(0), index));
  return parts;
}

/// A predicate leaves the load in its block, where a branch would tie it down.
Value HopperBackend::load(const GlobalAddress &address, Type type,
                          unsigned alignment, bool isUnordered) {
  if (!address.condition)
    return Backend::load(address, type, alignment, isUnordered);
  unsigned bits = getBitWidth(type), words = llvm::divideCeil(bits, 32);
  std::string text, list, constraints;
  for (unsigned word = 0; word < words; ++word) {
    text += "mov.b32 $" + llvm::utostr(word) + ", 0; ";
    list += (word ? ", $" : "$") + llvm::utostr(word);
    constraints += "=r,";
  }
  text += "@$" + llvm::utostr(words + 1) + " ld.global" +
          (isUnordered ? ".nc" : "") +
          (words > 1 ? ".v" + llvm::utostr(words) : "") + ".u" +
          llvm::utostr(bits / words) + " {" + list + "}, [$" +
          llvm::utostr(words) + "];";
  Operation *op = LLVM::InlineAsmOp::create(
      b, b.loc, words > 1 ? getTuple(b.getI32Type(), words) : b.getI32Type(),
      ValueRange{address.base, address.condition}, text, constraints + "l,b",
      /*has_side_effects=*/true, /*is_align_stack=*/false,
      LLVM::tailcallkind::TailCallKind::None, nullptr, nullptr);
  b.record(op, b.getWork(Unit::GlobalRead, 0, isUnordered));
  SmallVector<Value> parts = getParts(op);
  return words > 1 ? b.join(parts) : b.resize(parts[0], bits);
}

Value HopperBackend::readLds(Value pointer, Type type, const WaveRead *read,
                             unsigned cycles) {
  Operation *op =
      read ? b.call("nvvm." + read->name, getTuple(b.getI32Type(), 4), pointer)
           : LLVM::LoadOp::create(b, b.loc, type, pointer,
                                  getBitWidth(type) / 8);
  b.record(op, Unit::LdsRead, cycles);
  return read ? b.join(getParts(op)) : op->getResult(0);
}

/// `y` is PTX's A, and each half of `x` is the B of one instruction.
Value HopperBackend::multiply(const MatrixInstruction &instruction, Value x,
                              Value y, Value accumulator, ArrayRef<Scale>) {
  Type carrier = instruction.carrier == MatrixInstruction::Carrier::Elements
                     ? Type(VectorType::get(2, b.getF16Type()))
                     : b.getI32Type();
  Type sum = cast<VectorType>(accumulator.getType()).getElementType();
  SmallVector<Value> sums;
  for (unsigned half : {0, 1}) {
    SmallVector<Value> args;
    for (unsigned word : {0, 1, 2, 3})
      args.push_back(b.bitcast(b.extract(y, word), carrier));
    for (unsigned word : {0, 1})
      args.push_back(b.bitcast(b.extract(x, 2 * half + word), carrier));
    for (unsigned index : {0, 1, 2, 3})
      args.push_back(b.extract(accumulator, 4 * half + index));
    sums.append(getParts(
        b.record(b.call("nvvm." + instruction.name, getTuple(sum, 4), args),
                 Unit::Matrix, instruction.cycles / 2)));
  }
  return b.join(sums);
}

std::unique_ptr<Backend>
thread::createHopperBackend(ThreadBuilder &builder,
                            const tile::Workgroup &workgroup) {
  return std::make_unique<HopperBackend>(builder, workgroup);
}
