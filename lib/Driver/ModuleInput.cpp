// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Driver/ModuleInput.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "pumice/Driver/SelectKernel.h"
#include "pumice/Schedule/Machine.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Support/InputFile.h"
#include "llvm/Support/Regex.h"

using namespace pumice;

ModuleInput::ModuleInput(raw_ostream &log)
    : context(MLIRContext::Threading::DISABLED),
      handler(sources, &context, log) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
}

/// MLIR's parser stops at an op whose syntax it does not know, and tells that
/// from a mistake only in the words of its message.
llvm::Error ModuleInput::parse() {
  bool isUnsupported = false;
  ScopedDiagnosticHandler findUnknownOp(&context, [&](Diagnostic &diagnostic) {
    std::string text = diagnostic.str();
    SmallVector<StringRef> match;
    bool isNamed = llvm::Regex("^(Dialect .* not found for )?custom op "
                               "'([a-z_]+\\.[^']+)'( is unknown| *$)")
                       .match(text, &match);
    if (!isNamed && !StringRef(text).starts_with(
                        "operation being parsed with an unregistered dialect"))
      return failure();
    isUnsupported = true;
    emitUnsupported(diagnostic.getLocation())
        << (isNamed ? match[2] : "this") << " is not an op that Pumice "
        << "compiles; keep it out of the fused module";
    return success();
  });
  module = parseSourceFile<ModuleOp>(sources, &context);
  if (module)
    return llvm::Error::success();
  return isUnsupported ? unsupported("") : invalid("");
}

llvm::Expected<std::unique_ptr<ModuleInput>>
ModuleInput::open(std::unique_ptr<llvm::MemoryBuffer> file, StringRef kernel,
                  CompileOptions options, raw_ostream &log) {
  if (file->getBufferSize() == 0)
    return invalid(file->getBufferIdentifier() +
                   " is empty; give a module, such as 'pumice gen' prints");
  if (!isBytecode(*file)) {
    if (llvm::Error error = checkIsText(*file, "module"))
      return error;
    if (llvm::Error error = checkTextLimits(file->getBuffer()))
      return withPlace(file->getBufferIdentifier(), std::move(error));
  }

  std::unique_ptr<ModuleInput> input(new ModuleInput(log));
  input->options = std::move(options);
  input->sources.AddNewSourceBuffer(std::move(file), SMLoc());
  if (llvm::Error error = input->parse())
    return error;
  if (llvm::Error error = selectKernel(input->module, kernel))
    return error;
  if (!input->options.arch.empty())
    for (auto function : input->module->getOps<func::FuncOp>())
      retarget(function, input->options.arch);
  return input;
}
