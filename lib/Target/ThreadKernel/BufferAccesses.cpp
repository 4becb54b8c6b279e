// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Target/ThreadKernel.h"

#include "mlir/IR/Matchers.h"
#include "pumice/Target/Errata.h"

using namespace pumice;

static Value createConstant(ImplicitLocOpBuilder &b, Type type,
                            uint64_t value) {
  return LLVM::ConstantOp::create(b, type, static_cast<int64_t>(value));
}

/// One more byte admits the last dword under either reading of the range check.
/// An empty descriptor stays empty, and masked lanes stay out of range.
static Value addSlack(ImplicitLocOpBuilder &b, Value bytes) {
  constexpr uint64_t kMaskedOffset = uint64_t(1) << 31;
  Type type = bytes.getType();
  if (APInt known; matchPattern(bytes, m_ConstantInt(&known)))
    return known.isZero() || known.uge(kMaskedOffset)
               ? bytes
               : createConstant(b, type, known.getZExtValue() + 1);
  if (auto widen = bytes.getDefiningOp<LLVM::ZExtOp>();
      widen && widen.getArg().getType().isInteger(32))
    return LLVM::ZExtOp::create(b, type, addSlack(b, widen.getArg()));
  if (auto select = bytes.getDefiningOp<LLVM::SelectOp>()) {
    Value ifTrue = addSlack(b, select.getTrueValue());
    return LLVM::SelectOp::create(b, select.getCondition(), ifTrue,
                                  addSlack(b, select.getFalseValue()));
  }
  Value one = createConstant(b, type, 1);
  Value last = LLVM::SubOp::create(b, bytes, one);
  Value grows =
      LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ult, last,
                           createConstant(b, type, kMaskedOffset - 1));
  return LLVM::SelectOp::create(b, grows, LLVM::AddOp::create(b, bytes, one),
                                bytes);
}

void ThreadKernel::secureBufferAccesses() {
  const Family &family = arch.target->family;
  function.walk([&](LLVM::CallIntrinsicOp call) {
    ImplicitLocOpBuilder b(call.getLoc(), call);
    MutableOperandRange args = call.getArgsMutable();
    if (family.has(Erratum::LastDwordOfBuffer) &&
        call.getIntrin().starts_with("llvm.amdgcn.make.buffer.rsrc") &&
        args.size() == 4 && args[2].get().getType().isInteger(64))
      args[2].set(addSlack(b, args[2].get()));

    if (!family.deviceAtomicPolicy || args.empty() ||
        !call.getIntrin().contains(".buffer.atomic."))
      return;
    // The scopes are ordered, and the one above the device's has its bit too.
    OpOperand &policy = args[args.size() - 1];
    if (APInt known; matchPattern(policy.get(), m_ConstantInt(&known)) &&
                     !(known.getLimitedValue() & family.deviceAtomicPolicy))
      policy.set(
          createConstant(b, policy.get().getType(),
                         known.getLimitedValue() | family.deviceAtomicPolicy));
  });
}
