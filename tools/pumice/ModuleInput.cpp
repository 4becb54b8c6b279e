// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ModuleInput.h"

#include "mlir/Parser/Parser.h"
#include "pumice/Pipelines/Pipelines.h"
#include "pumice/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace pumice;
namespace cl = llvm::cl;

ModuleInput::ModuleInput()
    : context(MLIRContext::Threading::DISABLED), handler(sources, &context) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
}

llvm::Expected<std::unique_ptr<ModuleInput>>
ModuleInput::open(StringRef path, CompileOptions options) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return invalid("cannot read " + path + ": " + file.getError().message());
  if (StringRef text = (*file)->getBuffer(); text.consume_front("\xef\xbb\xbf"))
    *file = llvm::MemoryBuffer::getMemBufferCopy(
        text, (*file)->getBufferIdentifier());

  std::unique_ptr<ModuleInput> input(new ModuleInput);
  input->options = std::move(options);
  input->sources.AddNewSourceBuffer(std::move(*file), SMLoc());
  input->module = parseSourceFile<ModuleOp>(input->sources, &input->context);
  if (!input->module)
    return invalid("");
  return input;
}

ModuleFlags::ModuleFlags(Command &command)
    : path(cl::Positional, cl::Required,
           cl::desc("<module, or - for standard input>"), cl::sub(command),
           cl::cat(getOptionCategory())),
      arch("arch", cl::desc("The target, instead of the module's rock.arch"),
           cl::value_desc("gfxNNN"), cl::sub(command),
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
                    cl::sub(command), cl::cat(getOptionCategory())) {}

llvm::Expected<std::unique_ptr<ModuleInput>>
ModuleFlags::open(StringRef defaultArch) const {
  return ModuleInput::open(path,
                           {arch.empty() ? defaultArch.str() : arch.getValue(),
                            perfConfig, layoutPolicy, !noNarrowLoads});
}
