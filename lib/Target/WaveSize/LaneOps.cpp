// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Target/WaveSize/WaveSize.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace pumice;
using namespace pumice::tile;

template <typename Predicate>
static Operation *findOp(Operation *root, Predicate matches) {
  Operation *found = nullptr;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == root || !matches(op))
      return WalkResult::advance();
    found = op;
    return WalkResult::interrupt();
  });
  return found;
}

//===----------------------------------------------------------------------===//
// Tiles
//===----------------------------------------------------------------------===//

static bool isWithinThreads(Operation *op, int64_t waves) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<func::ReturnOp, scf::ForOp, scf::IfOp, scf::YieldOp,
            rock::LiteralOp, WorkgroupIdOp, IndexOp, ValidOp, BufferRsrcOp,
            LoadOp, GatherOp, BroadcastOp, LdsAllocOp, LdsLoadOp, LdsStoreOp>(
          [](auto) { return true; })
      // LLVM may add up the lanes' values before an atomic.
      .Case([](StoreOp store) { return !store.getAccumulate(); })
      // LLVM drops the barriers of a workgroup that it knows to be one wave.
      .Case([&](BarrierOp) { return waves > 1; })
      .Case([](DotOp dot) { return !dot.getInstruction(); })
      .Case([](ConvertLayoutOp convert) {
        return getLayout(convert.getSource())
            ->hasSameThreads(*getLayout(convert));
      })
      .Case([](PartialReduceOp reduce) {
        return llvm::count(getLayout(reduce.getSource())->lanes, Bits(0)) ==
               llvm::count(getLayout(reduce)->lanes, Bits(0));
      })
      .Default([](Operation *other) {
        return isa_and_nonnull<arith::ArithDialect, math::MathDialect>(
            other->getDialect());
      });
}

namespace {
/// Finds LDS accesses that only the lockstep of a wave could keep in order. It
/// does not tell the stages of a buffer apart.
class LdsOrder {
public:
  /// The first access of `block` that conflicts with an earlier one, or null.
  Operation *findUnordered(Block &block);

private:
  struct Access {
    LdsAllocOp alloc;
    bool isWrite;

    bool operator==(const Access &) const = default;
  };

  /// Returns whether the access is safe after those since the last barrier.
  bool add(Value buffer, bool isWrite);
  Operation *findInRegions(Operation &op);

  SmallVector<Access> pending;
};
} // namespace

static bool endsBefore(LdsAllocOp first, LdsAllocOp second) {
  std::optional<uint64_t> begin = first.getOffset(), next = second.getOffset();
  return begin && next && *begin + first.getType().getBytes() <= *next;
}

bool LdsOrder::add(Value buffer, bool isWrite) {
  auto alloc = buffer.getDefiningOp<LdsAllocOp>();
  for (Access other : pending)
    if ((isWrite || other.isWrite) && !endsBefore(alloc, other.alloc) &&
        !endsBefore(other.alloc, alloc))
      return false;
  pending.push_back({alloc, isWrite});
  return true;
}

Operation *LdsOrder::findInRegions(Operation &op) {
  // Any region may be skipped, and a loop's follows itself.
  SmallVector<Access> after = pending;
  for (Region &region : op.getRegions()) {
    if (region.empty())
      continue;
    LdsOrder inside = *this;
    for (int trips = isa<scf::ForOp>(op) ? 2 : 1; trips > 0; --trips)
      if (Operation *found = inside.findUnordered(region.front()))
        return found;
    for (Access access : inside.pending)
      if (!is_contained(after, access))
        after.push_back(access);
  }
  pending = std::move(after);
  return nullptr;
}

Operation *LdsOrder::findUnordered(Block &block) {
  for (Operation &op : block) {
    if (isa<BarrierOp>(op))
      pending.clear();
    if (auto load = dyn_cast<LdsLoadOp>(op);
        load && !add(load.getBuffer(), /*isWrite=*/false))
      return &op;
    if (auto store = dyn_cast<LdsStoreOp>(op);
        store && !add(store.getBuffer(), /*isWrite=*/true))
      return &op;
    if (op.getNumRegions() != 0)
      if (Operation *found = findInRegions(op))
        return found;
  }
  return nullptr;
}

Operation *pumice::findLaneOp(func::FuncOp kernel) {
  if (!kernel.getBody().hasOneBlock())
    return kernel;
  auto waves = kernel->getAttrOfType<IntegerAttr>(kWavesAttr);
  int64_t count = waves ? waves.getValue().getSExtValue() : 1;
  if (Operation *found = findOp(
          kernel, [&](Operation *op) { return !isWithinThreads(op, count); }))
    return found;
  return LdsOrder().findUnordered(kernel.front());
}

//===----------------------------------------------------------------------===//
// Thread code
//===----------------------------------------------------------------------===//

static bool isPerThreadIntrinsic(StringRef name) {
  // clang-format off
  static constexpr StringLiteral kNames[] = {
      "abs", "assume", "ceil", "copysign", "fabs", "floor", "fma", "fptosi.sat",
      "fptoui.sat", "log", "log2", "maximum", "maxnum", "minimum", "minnum",
      "roundeven", "smax", "smin", "umax", "umin",
      "amdgcn.exp2", "amdgcn.fdot2", "amdgcn.fmed3", "amdgcn.make.buffer.rsrc",
      "amdgcn.mul.i24", "amdgcn.mul.u24", "amdgcn.perm",
      "amdgcn.raw.ptr.buffer.load", "amdgcn.raw.ptr.buffer.store", "amdgcn.rcp",
      "amdgcn.rsq", "amdgcn.s.barrier", "amdgcn.s.setprio",
      "amdgcn.s.wait.dscnt", "amdgcn.s.waitcnt",
      "amdgcn.sched.barrier", "amdgcn.sdot4", "amdgcn.sqrt",
      "amdgcn.workgroup.id.x", "amdgcn.workitem.id.x"};
  // clang-format on
  return name.consume_front("llvm.") &&
         (is_contained(kNames, name) || name.starts_with("amdgcn.cvt."));
}

static bool isPerThread(Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case([](LLVM::CallIntrinsicOp call) {
        return isPerThreadIntrinsic(call.getIntrin());
      })
      .Case([](LLVM::CallOp call) {
        return call.getCallee().value_or("").starts_with("__ocml_");
      })
      .Case<scf::ForOp, scf::IfOp, scf::YieldOp, LLVM::LoadOp, LLVM::StoreOp,
            LLVM::FenceOp, LLVM::AssumeOp>([](auto) { return true; })
      // The pure ops of `llvm` are those of a CPU, which has no lanes.
      .Default([](Operation *other) {
        return isa_and_nonnull<LLVM::LLVMDialect>(other->getDialect()) &&
               !isa<LLVM::InlineAsmOp>(other) && isMemoryEffectFree(other);
      });
}

bool pumice::allowsAnyWaveSize(LLVM::LLVMFuncOp kernel) {
  return kernel->hasAttr(kAnyWaveSizeAttr) &&
         !findOp(kernel, [](Operation *op) { return !isPerThread(op); });
}
