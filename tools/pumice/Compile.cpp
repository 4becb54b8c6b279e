// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ModuleFlags.h"

#include "pumice/Support/Error.h"
#include "pumice/Support/OutputFile.h"
#include "pumice/Target/Target.h"

#include <filesystem>

using namespace llvm;
using namespace pumice;

namespace {
/// Each TextForm, in its order, and then the two kinds of code object.
enum class Form : uint8_t {
  Rock,
  Schedule,
  Tile,
  Thread,
  Hip,
  LLVM,
  Assembly,
  CodeObject,
  Ptx
};
static_assert(llvm::to_underlying(Form::Assembly) ==
              llvm::to_underlying(TextForm::Assembly));
} // namespace

static Error compile();

static Command command("compile", "Compile a module to a code object",
                       "pumice compile gemm.mlir --arch gfx942 -o gemm.hsaco "
                       "--launch-json gemm.json",
                       compile);
static ModuleFlags moduleFlags(command);
static OutputFlag outputFlag(command, "The output file; - is standard output");
static cl::opt<Form> formFlag(
    "emit", cl::desc("What to write"), cl::init(Form::CodeObject),
    cl::values(clEnumValN(Form::CodeObject, "hsaco",
                          "a code object (the default)"),
               clEnumValN(Form::Ptx, "ptx", "PTX, for sm_90 and sm_90a"),
               clEnumValN(Form::Assembly, "asm", "assembly"),
               clEnumValN(Form::LLVM, "llvm", "LLVM IR"),
               clEnumValN(Form::Hip, "hip", "HIP C++ source"),
               clEnumValN(Form::Thread, "thread", "MLIR of one thread"),
               clEnumValN(Form::Tile, "tile", "MLIR of one workgroup"),
               clEnumValN(Form::Schedule, "schedule", "the tree of loops"),
               clEnumValN(Form::Rock, "rock", "MLIR of the whole kernel")),
    cl::sub(command), cl::cat(getOptionCategory()));
static RouteFlag routeFlag(command);
static cl::opt<std::string>
    launchFlag("launch-json", cl::desc("Also write how to launch the kernel"),
               cl::value_desc("file"), cl::sub(command),
               cl::cat(getOptionCategory()));

static SizeFlag sizeFlag(
    command,
    "The dynamic sizes that the launch file is for (default: typical)");

/// `path` as a launch file at `launchPath` must name it.
static std::string getRelativePath(StringRef path, StringRef launchPath) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::path relative = fs::relative(
      path.str(), fs::absolute(launchPath.str(), error).parent_path(), error);
  return error || relative.empty() ? path.str() : relative.string();
}

static Error compile() {
  Form form = formFlag;
  std::string output = outputFlag, launchPath = launchFlag;
  if (output.empty() && form == Form::CodeObject)
    return invalid("a code object needs an output file; pass -o FILE");
  if (!sizeFlag.empty() && launchPath.empty())
    return invalid(
        "--size is for the launch file, as one kernel serves all "
        "sizes; add --launch-json, or hint at the typical ones in the module");
  if (output.empty())
    output = "-";
  if (Error error =
          checkOutputFiles({output, launchPath}, moduleFlags.getPath()))
    return error;
  Expected<std::unique_ptr<ModuleInput>> input = moduleFlags.open();
  if (!input)
    return input.takeError();
  CompileOptions options = (*input)->getOptions();
  options.route = routeFlag;
  if (options.route == Route::Hip &&
      (form == Form::LLVM || form == Form::Assembly))
    return invalid("--route hip prints no LLVM IR or assembly; write its code "
                   "object, and read that with llvm-objdump -d");

  CompiledKernel kernel;
  bool isLoadable = form >= Form::CodeObject;
  if (isLoadable || !launchPath.empty())
    if (Error error =
            compileKernel((*input)->getModule(), options).moveInto(kernel))
      return error;
  if (isLoadable && isPtx(kernel.launch.arch) != (form == Form::Ptx))
    return invalid(form == Form::Ptx
                       ? "--emit ptx needs --arch sm_90 or sm_90a, not " +
                             kernel.launch.arch
                       : kernel.launch.arch + " has no hsaco; pass --emit ptx");
  if (!sizeFlag.empty()) {
    if (Error error =
            bindNamedSizes(kernel.launch, sizeFlag).moveInto(kernel.launch))
      return error;
    if (!kernel.launch.grid[0])
      return invalid("at these sizes the results are empty, and there is no "
                     "launch to describe; give others");
  }

  std::string contents = kernel.codeObject;
  if (!isLoadable)
    if (Error error = printKernel((*input)->getModule(),
                                  static_cast<TextForm>(form), options)
                          .moveInto(contents))
      return error;

  if (Error error = writeOutputFile(output, contents))
    return error;
  if (launchPath.empty())
    return Error::success();
  if (isLoadable)
    kernel.launch.hsaco = getRelativePath(output, launchPath);
  return writeLaunchFile(kernel.launch, launchPath);
}
