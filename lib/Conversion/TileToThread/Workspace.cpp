// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Memory that the code object owns, and how workgroups hand data over in it.

#include "Expansion.h"

#include "pumice/Support/Diagnostics.h"

using namespace pumice;
using namespace pumice::thread;
using namespace pumice::tile;
using LLVM::AtomicOrdering;
using LLVM::ICmpPredicate;

LogicalResult Expansion::expandWorkspace(WorkspaceOp op) {
  int64_t bytes = llvm::alignTo(op.getType().getNumElements() *
                                    op.getType().getElementTypeBitWidth() / 8,
                                rock::kWorkspaceAlignment);
  workspaceBytes += bytes;
  if (workspaceBytes > rock::kMaxWorkspaceBytes)
    return emitUnsupported(op.getLoc())
           << "the kernel's workspace has grown to " << workspaceBytes
           << " bytes, and the limit is " << rock::kMaxWorkspaceBytes
           << "; split its reductions over fewer workgroups";
  registers[op] = {
      {createGlobal("workspace" + Twine(numWorkspaces++), bytes,
                    b.getAttr<LLVM::ZeroAttr>(), rock::kWorkspaceAlignment)}};
  return success();
}

bool Expansion::isWorkspace(Value buffer) {
  if (auto resource = buffer.getDefiningOp<BufferRsrcOp>())
    buffer = resource.getBuffer();
  return buffer.getDefiningOp<WorkspaceOp>();
}

/// Whether each store to the workspace has reached all chiplets once it is
/// complete. A release is then only that wait. It otherwise writes back a whole
/// L2, and the workgroups of a chiplet take turns to do so.
bool Expansion::writesThrough() const {
  return workgroup.target->family.writeThroughPolicy &&
         !kernel
              ->walk([](StoreOp store) {
                bool isCached =
                    isWorkspace(store.getBuffer()) &&
                    (store.getAccumulate() ||
                     !isa<ResourceType>(store.getBuffer().getType()));
                return WalkResult(failure(isCached));
              })
              .wasInterrupted();
}

/// One thread releases and acquires for all, between two barriers. Only the
/// last workgroup acquires, as that empties caches which others are using.
LogicalResult Expansion::expandArrival(ArriveOp op) {
  FailureOr<LdsStage> stage = getStage(op, op.getTicket(), {}, 0);
  if (failed(stage))
    return failure();
  Value inLds = b.offsetPointer(lds, b.i32(stage->start));
  Value counter =
      b.offsetPointer(registers[op.getCounters()][0].container,
                      b.resize(b.shift(getScalar(op.getIndex()), 2), 64));
  Value last = b.add(getScalar(op.getCount()), -1);
  auto isLast = [&](Value ticket) {
    return b.pure<LLVM::ICmpOp>(b.getI1Type(), ICmpPredicate::eq, ticket, last);
  };
  auto addToCounter = [&](Value amount) {
    auto add = LLVM::AtomicRMWOp::create(
        b, b.loc, LLVM::AtomicBinOp::add, counter, amount,
        AtomicOrdering::monotonic, backend->getDeviceScope());
    return b.record(add, Unit::Fence)->getResult(0);
  };
  auto onlyIf = [&](Value condition, function_ref<void()> body) {
    auto branch = scf::IfOp::create(b, b.loc, TypeRange(), condition,
                                    /*addThenBlock=*/true,
                                    /*addElseBlock=*/false);
    b.enter(branch.thenBlock());
    body();
    scf::YieldOp::create(b, b.loc);
    b.leave();
  };

  backend->globalBarrier();
  onlyIf(b.compare(ICmpPredicate::eq, backend->getThreadId(), 0), [&] {
    if (!writesThrough())
      backend->deviceFence(AtomicOrdering::release);
    Value ticket = addToCounter(b.i32(1));
    onlyIf(isLast(ticket), [&] {
      backend->deviceFence(AtomicOrdering::acquire);
      // An increment that wraps would do without this, but some chips have
      // none that works in all kinds of memory.
      addToCounter(b.multiply(getScalar(op.getCount()), -1));
    });
    b.record(LLVM::StoreOp::create(b, b.loc, ticket, inLds, /*alignment=*/4),
             Unit::LdsWrite);
  });
  backend->globalBarrier();
  Value ticket = backend->readLds(inLds, b.getI32Type(), /*read=*/nullptr,
                                  getLdsCycles(4));
  registers[op] = {{isLast(backend->makeUniform(ticket))}};
  return success();
}
