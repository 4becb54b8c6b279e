// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Target/CodeGen.h"

#include "BackendPasses.h"
#include "DeviceLibrary.h"
#include "Link.h"
#include "Ptx.h"
#include "pumice/Support/Error.h"
#include "pumice/Target/Errata.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/Targets.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/SubtargetFeature.h"
#include "llvm/TargetParser/TargetParser.h"

#include <mutex>

using namespace llvm;
using namespace pumice;

SmallVector<StringRef> pumice::getChipFeatures(const Arch &arch) {
  SmallVector<StringRef> features;
  unsigned has =
      AMDGPU::getArchAttrAMDGCN(AMDGPU::parseArchAMDGCN(arch.target->chip));
  for (StringRef feature : split(arch.features, ','))
    if (!feature.empty() &&
        (has & (feature.ends_with("xnack") ? AMDGPU::FEATURE_XNACK
                                           : AMDGPU::FEATURE_SRAMECC)))
      features.push_back(feature);
  return features;
}

static Expected<std::unique_ptr<TargetMachine>>
createMachine(const Arch &arch) {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
#if LLVM_HAS_NVPTX_TARGET
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
#endif
  });
  bool toPtx = arch.target->family.isa == Isa::Ptx;
  Triple triple(toPtx ? "nvptx64-nvidia-cuda" : "amdgcn-amd-amdhsa");
  std::string error;
  const llvm::Target *target = TargetRegistry::lookupTarget(triple, error);
  AMDGPU::GPUKind kind = AMDGPU::parseArchAMDGCN(arch.target->chip);
  if (!target || (!toPtx && kind == AMDGPU::GK_NONE))
    return unavailable("this build of LLVM cannot compile for " +
                       arch.target->chip);

  // The code arrives scheduled and free of redundancy. Higher levels would take
  // much longer to find that out.
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, arch.target->chip,
      toPtx ? "+ptx80" : join(getChipFeatures(arch), ","), {}, Reloc::PIC_,
      std::nullopt, CodeGenOptLevel::Less));
}

/// Only library functions need cleaning up, once they know their settings.
static Error inlineLibrary(Module &module, TargetMachine &machine) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes;
  if (Error error = builder.parsePassPipeline(
          passes,
          "function(sroa,instsimplify,simplifycfg),always-inline,globaldce,"
          "function(sroa,instsimplify)"))
    return error;
  passes.run(module, modules);
  return Error::success();
}

/// LLVM makes each LDS access wait for all direct copies, unless it is told
/// that they are apart. The kernel has waits of its own for them.
static void separateCopies(Module &module) {
  constexpr unsigned kLdsAddressSpace = 3;
  constexpr Intrinsic::ID kCopy = Intrinsic::amdgcn_raw_ptr_buffer_load_lds;
  if (!Intrinsic::getDeclarationIfExists(&module, kCopy))
    return;
  MDBuilder builder(module.getContext());
  MDNode *scope = MDNode::get(
      module.getContext(),
      builder.createAliasScope("copies", builder.createAliasScopeDomain("")));
  for (Function &function : module) {
    for (Instruction &instruction : instructions(function)) {
      auto *call = dyn_cast<IntrinsicInst>(&instruction);
      if (instruction.mayReadOrWriteMemory() &&
          any_of(instruction.operands(), [](Value *operand) {
            return operand->getType()->isPointerTy() &&
                   operand->getType()->getPointerAddressSpace() ==
                       kLdsAddressSpace;
          }))
        instruction.setMetadata(call && call->getIntrinsicID() == kCopy
                                    ? LLVMContext::MD_alias_scope
                                    : LLVMContext::MD_noalias,
                                scope);
    }
  }
}

/// Keeps LLVM from the registers that it handles wrongly.
static void restrictRegisters(Function &function, const Family &family,
                              const TargetMachine &machine) {
  if (family.has(Erratum::HighRegisters))
    function.addFnAttr("amdgpu-num-vgpr", utostr(family.maxRegisters));
  if (family.has(Erratum::HalfRegisters)) {
    // A function's features replace the machine's.
    Attribute own = function.getFnAttribute("target-features");
    SubtargetFeatures features(own.isValid()
                                   ? own.getValueAsString()
                                   : machine.getTargetFeatureString());
    features.AddFeature("real-true16", /*Enable=*/false);
    function.addFnAttr("target-features", features.getString());
  }
}

namespace {
/// Without a handler, LLVM ends the process on an error.
struct ErrorCollector : DiagnosticHandler {
  explicit ErrorCollector(std::string &text) : text(text) {}

  bool handleDiagnostics(const DiagnosticInfo &info) override {
    if (info.getSeverity() == DS_Error && text.empty()) {
      raw_string_ostream stream(text);
      DiagnosticPrinterRawOStream printer(stream);
      info.print(printer);
    }
    return true;
  }

  std::string &text;
};
} // namespace

Expected<std::string> pumice::generateCode(Module &module, const Arch &arch,
                                           CodeForm form) {
  Expected<std::unique_ptr<TargetMachine>> machine = createMachine(arch);
  if (!machine)
    return machine.takeError();
  std::string errors;
  module.getContext().setDiagnosticHandler(
      std::make_unique<ErrorCollector>(errors));
  module.setTargetTriple((*machine)->getTargetTriple());
  module.setDataLayout((*machine)->createDataLayout());
  const Family &family = arch.target->family;
  bool toPtx = family.isa == Isa::Ptx;
  // Generic targets need version 6; older runtimes load only version 5.
  if (!toPtx && !module.getModuleFlag("amdhsa_code_object_version"))
    module.addModuleFlag(Module::Error, "amdhsa_code_object_version",
                         arch.target->chip.ends_with("generic") ? 600 : 500);

  Expected<bool> usesLibrary = linkDeviceLibrary(module);
  if (!usesLibrary)
    return usesLibrary.takeError();
  if (*usesLibrary)
    if (Error error = inlineLibrary(module, **machine))
      return error;
  if (toPtx)
    if (Error error = adaptToPtx(module))
      return error;
  separateCopies(module);
  for (Function &function : module)
    if (!function.isDeclaration())
      restrictRegisters(function, family, **machine);

  SmallString<0> code;
  raw_svector_ostream stream(code);
  if (form == CodeForm::LLVM) {
    if (!family.errata.empty())
      stream << "; LLVM 22 alone can make code of this that goes wrong on "
             << arch.target->chip << ".\n; Pumice's code objects and assembly "
             << "also have its workarounds for the chip.\n";
    module.print(stream, nullptr);
  } else {
    BackendPasses passes(family);
    if ((*machine)->addPassesToEmitFile(passes, stream, nullptr,
                                        form == CodeForm::Assembly || toPtx
                                            ? CodeGenFileType::AssemblyFile
                                            : CodeGenFileType::ObjectFile))
      return unavailable("this build of LLVM cannot emit code for " +
                         arch.target->chip);
    if (Error error = passes.checkComplete())
      return error;
    passes.run(module);
  }
  module.getContext().setDiagnosticHandler(
      std::make_unique<DiagnosticHandler>());
  if (!errors.empty())
    return unsupported("LLVM cannot compile the kernel: " + errors);
  if (toPtx && form != CodeForm::LLVM)
    return avoidPtxasBugs(code);
  return form == CodeForm::CodeObject ? linkCodeObject(code) : code.str().str();
}
