// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ModuleFlags.h"

#include "../FatalErrors.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "pumice/Support/Error.h"
#include "pumice/Support/InputFile.h"

using namespace pumice;
namespace cl = llvm::cl;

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
  auto file = readTextFile(path, "module", ModuleInput::kMaxMiB);
  if (!file)
    return file.takeError();
  auto input =
      ModuleInput::open(std::move(*file), kernel,
                        {{layoutPolicy, !noNarrowLoads},
                         arch.empty() ? defaultArch.str() : arch.getValue(),
                         perfConfig},
                        llvm::errs());
  if (!input)
    return input;
  ModuleOp module = (*input)->getModule();
  if (!module.getOps<LLVM::LLVMFuncOp>().empty())
    blameFatalErrorsOnInput("pumice");
  if (noWorkspace && failed(forbidWorkspace(module)))
    return invalid("");
  return input;
}

RouteFlag::RouteFlag(Command &command)
    : route("route", cl::desc("How the code object is made"),
            cl::values(
                clEnumValN(Route::LLVM, "llvm", "from LLVM IR (the default)"),
                clEnumValN(Route::Hip, "hip", "from HIP source, by clang")),
            cl::sub(command), cl::cat(getOptionCategory())) {}
