// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceLibrary.h"

#include "pumice/Support/Error.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Constants.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;
using namespace pumice;

asm(".section .rodata\n"
    ".balign 4\n"
    "pumiceOcmlBegin: .incbin \"" PUMICE_OCML_PATH "\"\n"
    "pumiceOcmlEnd:\n"
    ".previous");
extern "C" __attribute__((visibility("hidden"))) const char pumiceOcmlBegin[],
    pumiceOcmlEnd[];

/// The library asks through constants how it is to behave.
static void defineSettings(Module &module) {
  for (GlobalVariable &setting : module.globals()) {
    if (!setting.isDeclaration() || !setting.getName().starts_with("__oclc_"))
      continue;
    // It asks for the version only to tell gfx9 and later from older chips.
    constexpr uint64_t kGfx9 = 9000;
    bool isVersion = setting.getName() == "__oclc_ISA_version";
    setting.setInitializer(
        ConstantInt::get(setting.getValueType(), isVersion ? kGfx9 : 0));
    setting.setConstant(true);
    setting.setLinkage(GlobalValue::InternalLinkage);
  }
}

Expected<bool> pumice::linkDeviceLibrary(Module &module) {
  auto isMissing = [](const Function &function) {
    return function.isDeclaration() && !function.isIntrinsic() &&
           !function.use_empty();
  };
  if (none_of(module, isMissing))
    return false;
  Expected<std::unique_ptr<Module>> library = getLazyBitcodeModule(
      {StringRef(pumiceOcmlBegin, pumiceOcmlEnd - pumiceOcmlBegin), "ocml"},
      module.getContext());
  if (!library)
    return withPlace("ocml", library.takeError());
  (*library)->setDataLayout(module.getDataLayout());
  (*library)->setTargetTriple(module.getTargetTriple());
  if (Linker::linkModules(module, std::move(*library), Linker::LinkOnlyNeeded))
    return invalid("the device library cannot be linked");
  if (auto missing = find_if(module, isMissing); missing != module.end())
    return unsupported("the device library has no function " +
                       missing->getName());
  defineSettings(module);

  // A function whose target or floating-point mode differs from the kernel's is
  // silently left out of line.
  for (Function &function : module) {
    if (function.isDeclaration() ||
        function.getCallingConv() == CallingConv::AMDGPU_KERNEL ||
        function.getCallingConv() == CallingConv::PTX_Kernel)
      continue;
    function.setLinkage(GlobalValue::InternalLinkage);
    for (StringRef name : {"target-cpu", "target-features", "denormal-fp-math",
                           "denormal-fp-math-f32"})
      function.removeFnAttr(name);
    function.addFnAttr("amdgpu-ieee", "false");
    function.removeFnAttr(Attribute::NoInline);
    function.addFnAttr(Attribute::AlwaysInline);
  }
  return true;
}
