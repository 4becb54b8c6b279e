// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MemoryGuard.h"

#include "BadAlloc.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Pass.h"
#include "mlir/CAPI/Support.h"
#include "llvm/Support/Memory.h"

#include <atomic>

using namespace mlir;
using namespace pumice;

namespace {
struct AbandonedContext {
  MLIRContext *context;
  AbandonedContext *next;
};
} // namespace

/// A list that grows without allocating. These contexts are never freed, so no
/// other takes the address of one.
static std::atomic<AbandonedContext *> abandoned;

bool pumice::isAbandoned(MLIRContext *context) {
  for (AbandonedContext *entry = abandoned; entry; entry = entry->next)
    if (entry->context == context)
      return true;
  return false;
}

static void abandon(AbandonedContext *entry) {
  entry->next = abandoned;
  while (!abandoned.compare_exchange_weak(entry->next, entry))
    ;
}

/// More than an ordinary kernel takes to compile. MLIR does not check the
/// malloc of an operation, so not to start is much safer than to fail on the
/// way.
static constexpr size_t kHeadroomMiB = 32;

static bool hasHeadroom() {
  using llvm::sys::Memory;
  std::error_code error;
  llvm::sys::OwningMemoryBlock block(Memory::allocateMappedMemory(
      kHeadroomMiB << 20, nullptr, Memory::MF_READ | Memory::MF_WRITE, error));
  return !error;
}

/// Handlers are numbered in order, so later ones get higher numbers than this.
static DiagnosticEngine::HandlerID markHandlers(DiagnosticEngine &engine) {
  DiagnosticEngine::HandlerID mark =
      engine.registerHandler([](Diagnostic &) {});
  engine.eraseHandler(mark);
  return mark;
}

bool pumice::guardMemory(Operation *op, function_ref<void()> action) {
  Location loc = op->getLoc();
  MLIRContext *context = loc.getContext();
  DiagnosticEngine &engine = context->getDiagEngine();
  auto report = [&](const Twine &advice) {
    runUnlessBadAlloc([&] { emitError(loc, kOutOfMemory + advice); });
    return false;
  };
  if (isAbandoned(context))
    return report(" in an earlier call; go on in a new context");

  // What it takes to report a failure is set aside first.
  constexpr size_t kReserveBytes = 1 << 16;
  SmallVector<char, 0> reserve;
  std::unique_ptr<AbandonedContext> entry;
  DiagnosticEngine::HandlerID first = 0;
  if (!hasHeadroom() || !runUnlessBadAlloc([&] {
        reserve.reserve(kReserveBytes);
        entry = std::make_unique<AbandonedContext>(
            AbandonedContext{context, nullptr});
        first = markHandlers(engine);
      }))
    return report(": the compiler needs " + Twine(kHeadroomMiB) +
                  " MiB to start; free some, or raise the process's limit");
  if (runUnlessBadAlloc(action))
    return true;

  abandon(entry.release());
  SmallVector<char, 0>().swap(reserve);
  // The action's own handlers point into the stack that was unwound.
  runUnlessBadAlloc([&] {
    for (auto id = markHandlers(engine); id > first; --id)
      engine.eraseHandler(id);
  });
  return report("; free some or raise the process's limit, and go on in a new "
                "context");
}

//===----------------------------------------------------------------------===//
// In place of MLIR's own; the build makes those weak
//===----------------------------------------------------------------------===//

MlirLogicalResult mlirPassManagerRunOnOp(MlirPassManager passManager,
                                         MlirOperation op) {
  LogicalResult result = failure();
  guardMemory(unwrap(op),
              [&] { result = unwrap(passManager)->run(unwrap(op)); });
  return wrap(result);
}

void mlirPassManagerDestroy(MlirPassManager passManager) {
  if (passManager.ptr && !isAbandoned(unwrap(passManager)->getContext()))
    delete unwrap(passManager);
}

void mlirOperationDestroy(MlirOperation op) {
  if (op.ptr && !isAbandoned(unwrap(op)->getContext()))
    unwrap(op)->erase();
}

void mlirModuleDestroy(MlirModule module) {
  mlirOperationDestroy(mlirModuleGetOperation(module));
}

void mlirContextDestroy(MlirContext context) {
  if (!isAbandoned(unwrap(context)))
    delete unwrap(context);
}
