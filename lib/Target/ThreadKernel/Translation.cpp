// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The first route to a code object: LLVM IR, and LLVM's back end in process.

#include "pumice/Target/ThreadKernel.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "pumice/Support/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

using namespace pumice;

FailureOr<std::string> ThreadKernel::translate(CodeForm form) {
  // LLVM prints the name unquoted in some directives.
  StringRef name = getName();
  if (form == CodeForm::Assembly &&
      (!(llvm::isAlpha(name[0]) || name[0] == '_') || !all_of(name, [](char c) {
        return llvm::isAlnum(c) || StringRef("_.$").contains(c);
      })))
    return emitUnsupported(function.getLoc())
           << "assembly cannot spell this kernel's name; rename the function "
              "as a C identifier, or disassemble its code object";
  secureBufferAccesses();
  // Others are for the launch, and the translation would warn about them.
  for (unsigned index = 0; index < function.getNumArguments(); ++index)
    for (NamedAttribute attribute :
         function_interface_impl::getArgAttrs(function, index))
      if (!is_contained({LLVM::LLVMDialect::getInRegAttrName(),
                         LLVM::LLVMDialect::getByValAttrName(),
                         LLVM::LLVMDialect::getAlignAttrName()},
                        attribute.getName().getValue()))
        function.removeArgAttr(index, attribute.getName());
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  std::unique_ptr<llvm::Module> translated =
      translateModuleToLLVMIR(function->getParentOp(), context, "pumice");
  if (!translated)
    return failure();
  llvm::Expected<std::string> code = generateCode(*translated, arch, form);
  if (!code)
    return emitFailure(function.getLoc(), code.takeError());
  return std::move(*code);
}

FailureOr<std::string> pumice::translateKernel(ModuleOp module, CodeForm form) {
  FailureOr<ThreadKernel> kernel = ThreadKernel::find(module);
  if (failed(kernel))
    return failure();
  return kernel->translate(form);
}
