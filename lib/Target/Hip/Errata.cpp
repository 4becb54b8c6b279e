// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Errata.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "pumice/Target/Errata.h"

using namespace pumice;

static bool hasMfma(LLVM::LLVMFuncOp function) {
  return function
      .walk([](LLVM::CallIntrinsicOp call) {
        return WalkResult(
            failure(call.getIntrin().starts_with("llvm.amdgcn.mfma")));
      })
      .wasInterrupted();
}

/// Clang protects the data of a wide store only if it has no scalar offset.
static void foldScalarOffset(LLVM::CallIntrinsicOp call) {
  MutableOperandRange args = call.getArgsMutable();
  if (!call.getIntrin().starts_with("llvm.amdgcn.raw.ptr.buffer.store") ||
      args.size() != 5 ||
      DataLayout().getTypeSizeInBits(args[0].get().getType()) <= 64)
    return;
  OpOperand &ofThread = args[2], &uniform = args[3];
  if (matchPattern(uniform.get(), m_Zero()))
    return;
  ImplicitLocOpBuilder b(call.getLoc(), call);
  ofThread.set(LLVM::AddOp::create(b, ofThread.get(), uniform.get()));
  uniform.set(LLVM::ConstantOp::create(b, b.getI32Type(), 0));
}

/// Makes both ways through `branch` longer than any MFMA, so that it does not
/// matter which of them clang measures.
static void lengthenArms(scf::IfOp branch) {
  ImplicitLocOpBuilder b(branch.getLoc(), branch);
  if (!branch.elseBlock()) {
    b.createBlock(&branch.getElseRegion());
    scf::YieldOp::create(b);
  }
  // `s_nop N` is N + 1 wait states, so each arm gets the 20 of the longest
  // MFMA. Clang would move the same no-ops out of both arms.
  for (auto [arm, counts] :
       {std::pair(branch.thenBlock(), std::array{7, 11}),
        std::pair(branch.elseBlock(), std::array{8, 10})}) {
    b.setInsertionPointToStart(arm);
    for (int64_t count : counts)
      LLVM::CallIntrinsicOp::create(
          b, b.getStringAttr("llvm.amdgcn.s.nop"),
          ValueRange(LLVM::ConstantOp::create(b, b.getI16Type(), count)));
  }
}

void hip::avoidErrata(ThreadKernel &kernel) {
  if (kernel.arch.target->family.has(Erratum::Cdna3WaitStates))
    kernel.function.walk(foldScalarOffset);
  if (hasMfma(kernel.function))
    kernel.function.walk(lengthenArms);
}

std::vector<std::string> hip::getErrataFlags(const Family &family) {
  std::vector<std::string> flags;
  auto disable = [&](const std::string &feature) {
    llvm::append_values(flags, "-Xclang=-target-feature",
                        "-Xclang=-" + feature);
  };
  if (family.has(Erratum::Cdna3WaitStates))
    disable("fma-mix-insts");
  if (family.has(Erratum::PackedHighHalf))
    disable("packed-fp32-ops");
  if (family.has(Erratum::HalfRegisters))
    disable("real-true16");
  if (family.has(Erratum::DualIssueParity) ||
      family.has(Erratum::DualIssueOverwrite))
    flags.emplace_back("-mllvm=-amdgpu-enable-vopd=0");
  return flags;
}

bool hip::needsPaddingCompiler(const ThreadKernel &kernel) {
  // Clang pads a generic target for its oldest chip, whose MFMAs are sooner
  // done.
  const Target &target = *kernel.arch.target;
  return target.family.has(Erratum::Coexecution) ||
         (target.family.has(Erratum::Cdna4WaitStates) &&
          target.chip.ends_with("generic") && hasMfma(kernel.function));
}
