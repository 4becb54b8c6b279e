// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Usage: pumice-workaround WORKAROUND CHIP FILE.mir
//
// Runs one workaround on machine code, and prints the result.

#include "pumice/Target/Workarounds.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/CodeGen/MIRParser/MIRParser.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

/// LLVM would not parse code that has already lost a value.
static void loseAndCheck(MachineFunction &function,
                         const pumice::Family &family) {
  for (MachineInstr &instr : make_early_inc_range(function.front()))
    if (instr.isImplicitDef())
      instr.eraseFromParent();
  pumice::checkNoValueIsLost(function, family);
}

int main(int argc, char **argv) {
  using Workaround = void (*)(MachineFunction &, const pumice::Family &);
  auto run = StringSwitch<Workaround>(argc == 4 ? argv[1] : "")
                 .Case("operands", pumice::copyUnsafeOperands)
                 .Case("lost-values", loseAndCheck)
                 .Case("pairs", pumice::separateUnsafePairs)
                 .Case("entry-and-exit", pumice::fixEntryAndExit)
                 .Case("exec-overwrite", pumice::waitBeforeExecWrites)
                 .Case("wait-states", pumice::padWaitStates)
                 .Default(nullptr);
  if (!run) {
    errs() << "usage: pumice-workaround WORKAROUND CHIP FILE.mir\n";
    return 1;
  }
  pumice::Arch arch = ExitOnError()(pumice::parseArch(argv[2]));

  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  Triple triple("amdgcn-amd-amdhsa");
  std::string error;
  std::unique_ptr<TargetMachine> machine(
      TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(triple, arch.target->chip, "", {}, {}));

  LLVMContext context;
  SMDiagnostic diagnostic;
  std::unique_ptr<MIRParser> parser =
      createMIRParserFromFile(argv[3], diagnostic, context);
  if (!parser) {
    diagnostic.print(argv[0], errs());
    return 1;
  }
  std::unique_ptr<Module> module = parser->parseIRModule(
      [&](StringRef, StringRef) -> std::optional<std::string> {
        return machine->createDataLayout().getStringRepresentation();
      });
  MachineModuleInfo functions(machine.get());
  if (!module || parser->parseMachineFunctions(*module, functions))
    return 1;
  for (Function &function : *module) {
    if (MachineFunction *code = functions.getMachineFunction(function)) {
      run(*code, arch.target->family);
      code->verify();
      code->print(outs());
    }
  }
}
