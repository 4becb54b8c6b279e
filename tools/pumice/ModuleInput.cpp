// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ModuleInput.h"

#include "../FatalErrors.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Parser/Parser.h"
#include "pumice/Driver/Pipelines.h"
#include "pumice/Driver/SelectKernel.h"
#include "pumice/Schedule/Machine.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Support/InputFile.h"
#include "llvm/Support/Regex.h"

using namespace pumice;
namespace cl = llvm::cl;

ModuleInput::ModuleInput()
    : context(MLIRContext::Threading::DISABLED), handler(sources, &context) {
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
ModuleInput::open(StringRef path, StringRef kernel, CompileOptions options) {
  constexpr uint64_t kMaxMiB = 512;
  auto file = readTextFile(path, "module", kMaxMiB);
  if (!file)
    return file.takeError();
  if ((*file)->getBufferSize() == 0)
    return invalid((*file)->getBufferIdentifier() +
                   " is empty; give a module, such as 'pumice gen' prints");
  if (!isBytecode(**file)) {
    if (llvm::Error error = checkIsText(**file, "module"))
      return error;
    if (llvm::Error error = checkTextLimits((*file)->getBuffer()))
      return withPlace((*file)->getBufferIdentifier(), std::move(error));
  }

  std::unique_ptr<ModuleInput> input(new ModuleInput);
  input->options = std::move(options);
  input->sources.AddNewSourceBuffer(std::move(*file), SMLoc());
  if (llvm::Error error = input->parse())
    return error;
  if (llvm::Error error = selectKernel(input->module, kernel))
    return error;
  if (!input->module->getOps<LLVM::LLVMFuncOp>().empty())
    blameFatalErrorsOnInput("pumice");
  if (!input->options.arch.empty())
    for (auto function : input->module->getOps<func::FuncOp>())
      retarget(function, input->options.arch);
  return input;
}

ModuleFlags::ModuleFlags(Command &command)
    : path(cl::Positional, cl::Required,
           cl::desc("<module, or - for standard input>"), cl::sub(command),
           cl::cat(getOptionCategory())),
      kernel("kernel", cl::desc("The function to take, in a file of several"),
             cl::value_desc("name"), cl::sub(command),
             cl::cat(getOptionCategory())),
      arch("arch",
           cl::desc("The chip or product, such as gfx942 or MI300X, instead of "
                    "the module's rock.arch"),
           cl::value_desc("name"), cl::sub(command),
           cl::cat(getOptionCategory())),
      perfConfig("perf-config",
                 cl::desc("The tile config, instead of Pumice's choice"),
                 cl::value_desc("config"), cl::sub(command),
                 cl::cat(getOptionCategory())),
      layoutPolicy(
          "layout-policy", cl::desc("How layout conflicts are settled"),
          tile::getLayoutPolicyValues(), cl::init(tile::LayoutPolicy::Cost),
          cl::sub(command), cl::cat(getOptionCategory())),
      noNarrowLoads("no-narrow-loads",
                    cl::desc("Load whole tiles even where they repeat"),
                    cl::sub(command), cl::cat(getOptionCategory())),
      noWorkspace("no-workspace",
                  cl::desc("Give the kernel no memory of its own, so that its "
                           "launches may overlap"),
                  cl::sub(command), cl::cat(getOptionCategory())) {}

llvm::Expected<std::unique_ptr<ModuleInput>>
ModuleFlags::open(StringRef defaultArch) const {
  auto input =
      ModuleInput::open(path, kernel,
                        {{layoutPolicy, !noNarrowLoads},
                         arch.empty() ? defaultArch.str() : arch.getValue(),
                         perfConfig});
  if (input && noWorkspace && failed(forbidWorkspace((*input)->getModule())))
    return invalid("");
  return input;
}

RouteFlag::RouteFlag(Command &command)
    : route("route", cl::desc("How the code object is made"),
            cl::values(
                clEnumValN(Route::LLVM, "llvm", "from LLVM IR (the default)"),
                clEnumValN(Route::Hip, "hip", "from HIP source, by clang")),
            cl::sub(command), cl::cat(getOptionCategory())) {}
