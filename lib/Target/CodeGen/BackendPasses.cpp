// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "BackendPasses.h"

#include "Pairing.h"
#include "pumice/Support/Error.h"
#include "pumice/Target/Workarounds.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/PassInfo.h"

using namespace llvm;
using namespace pumice;

namespace {
struct Workaround {
  void (*run)(MachineFunction &, const Family &);
  /// The pass of LLVM's that it comes just before.
  StringLiteral before;
  /// The analyses that register allocation keeps must survive it.
  bool onlyReads = false;
};

class WorkaroundPass final : public MachineFunctionPass {
public:
  WorkaroundPass(const Workaround &workaround, const Family &family)
      : MachineFunctionPass(id), workaround(workaround), family(family) {}

  StringRef getPassName() const override { return "Work around errata"; }
  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.setPreservesCFG();
    if (workaround.onlyReads)
      usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }
  bool runOnMachineFunction(MachineFunction &function) override {
    workaround.run(function, family);
    return !workaround.onlyReads;
  }

private:
  static inline char id;
  const Workaround &workaround;
  const Family &family;
};
} // namespace

/// In the order of the pipeline. The last two follow LLVM's own padding, so
/// that they only add what is still missing.
static constexpr Workaround kWorkarounds[] = {
    {gatherPhis, "si-load-store-opt"},
    {copyUnsafeOperands, "detect-dead-lanes"},
    {checkNoValueIsLost, "virtregrewriter", /*onlyReads=*/true},
    {reserveSpillLanes, "si-pre-allocate-wwm-regs", /*onlyReads=*/true},
    {checkNoValueIsLost, "si-lower-wwm-copies", /*onlyReads=*/true},
    {checkNoValueIsLost, "amdgpu-rewrite-agpr-copy-mfma", /*onlyReads=*/true},
    {pairMultiplyAdds, "gcn-create-vopd"},
    {separateUnsafePairs, "gcn-create-vopd"},
    {fixEntryAndExit, "post-RA-hazard-rec"},
    {waitBeforeExecWrites, "amdgpu-wait-sgpr-hazards"},
    {padWaitStates, "amdgpu-wait-sgpr-hazards"},
};

/// Passes that only move instructions, which arrive in the order that they
/// should have. These would sink loads to their uses, so that one waits after
/// another, and they take a fifth of the time of a compile.
static constexpr StringLiteral kSkipped[] = {"sink",
                                             "machine-sink",
                                             "postra-machine-sink",
                                             "machine-scheduler",
                                             "si-post-ra-bundler",
                                             "postmisched"};

BackendPasses::BackendPasses(const Family &family)
    : family(family),
      numPlaced(family.errata.empty() ? std::size(kWorkarounds) : 0) {}

void BackendPasses::add(Pass *pass) {
  const PassInfo *info = Pass::lookupPassInfo(pass->getPassID());
  while (info && numPlaced < std::size(kWorkarounds) &&
         info->getPassArgument() == kWorkarounds[numPlaced].before)
    legacy::PassManager::add(
        new WorkaroundPass(kWorkarounds[numPlaced++], family));
  std::unique_ptr<Pass> owned(pass);
  if (!info || family.isa != Isa::Amdgcn ||
      !is_contained(kSkipped, info->getPassArgument()))
    legacy::PassManager::add(owned.release());
}

Error BackendPasses::checkComplete() const {
  if (numPlaced == std::size(kWorkarounds))
    return Error::success();
  return unavailable("this build of LLVM has no pass '" +
                     kWorkarounds[numPlaced].before +
                     "', by which a workaround for the chip is placed; build "
                     "Pumice with a stock LLVM 22");
}
