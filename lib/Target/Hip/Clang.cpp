// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiles a HIP file with the clang in PATH and the flags that the file itself
// gives, as far as LLVM IR. Pumice's code generator does the rest, since it
// works around the chip's errata.

#include "Errata.h"
#include "Source.h"

#include "pumice/Dialect/Tile/IR/Tile.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Support/OutputFile.h"
#include "pumice/Target/Hip/Hip.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace pumice {
#define GEN_PASS_DEF_THREADTOHIPBINARY
#include "pumice/Target/Hip/Passes.h.inc"
} // namespace pumice

using namespace pumice;
namespace fs = llvm::sys::fs;

static llvm::Expected<std::string> findClang() {
  llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName("clang-22");
  if (!path)
    return unavailable("the HIP route needs clang-22 in PATH; install it, or "
                       "use --route llvm");
  if (!fs::exists(PUMICE_DEVICE_LIBS "/ocml.bc"))
    return unavailable("the HIP route needs " PUMICE_DEVICE_LIBS "/ocml.bc; "
                       "install rocm-device-libs, or use --route llvm");
  return std::move(*path);
}

llvm::Error pumice::checkHipCompiler() { return findClang().takeError(); }

static llvm::Expected<std::string> compileToBitcode(const hip::Source &source) {
  llvm::Expected<std::string> clang = findClang();
  if (!clang)
    return clang.takeError();
  // LLVM removes such files if a signal ends the process.
  SmallVector<fs::TempFile, 3> files;
  llvm::scope_exit removeFiles([&] {
    for (fs::TempFile &file : files)
      llvm::consumeError(file.discard());
  });
  SmallString<128> folder;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, folder);
  for (StringRef extension : {"hip", "bc", "log"}) {
    auto file = fs::TempFile::create(folder + "/pumice-%%%%%%%%." + extension,
                                     fs::owner_read | fs::owner_write);
    if (!file)
      return unavailable(
          "clang needs a temporary folder: " + toString(file.takeError()) +
          "; set TMPDIR to a writable one");
    files.push_back(std::move(*file));
  }
  std::string input = files[0].TmpName, output = files[1].TmpName,
              log = files[2].TmpName;
  if (llvm::Error error = writeOutputFile(input, source.text))
    return error;

  std::string pads = ("-D" + hip::kPadsMacro).str();
  SmallVector<StringRef> arguments = {*clang, "-c", "-emit-llvm", pads};
  llvm::append_range(arguments, source.flags);
  arguments.append({input, "-o", output});
  std::string why;
  int status = llvm::sys::ExecuteAndWait(*clang, arguments, std::nullopt,
                                         {"", log, log}, 0, 0, &why);
  auto result = llvm::MemoryBuffer::getFile(status == 0 ? output : log);
  StringRef contents = result ? (*result)->getBuffer() : "";
  if (status == 0 && result)
    return contents.str();
  constexpr size_t kMaxLogBytes = 2000;
  return unsupported("clang cannot compile the HIP source; use --route llvm. " +
                     why + "\n" + contents.take_front(kMaxLogBytes));
}

static llvm::Expected<std::string> compile(const hip::Source &source,
                                           const Arch &arch) {
  llvm::Expected<std::string> bitcode = compileToBitcode(source);
  if (!bitcode)
    return bitcode.takeError();
  llvm::LLVMContext context;
  llvm::Expected<std::unique_ptr<llvm::Module>> module =
      llvm::parseBitcodeFile({*bitcode, "clang"}, context);
  if (!module)
    return unavailable(
        "the clang-22 in PATH gives bitcode that cannot be read: " +
        toString(module.takeError()) + "; use --route llvm");
  // Clang marks each translation unit with a variable, for its host code.
  auto isMarker = [](llvm::Constant *global) {
    return global->getName().starts_with("__hip_cuid_");
  };
  llvm::removeFromUsedLists(**module, isMarker);
  for (llvm::GlobalVariable &global :
       llvm::make_early_inc_range((*module)->globals())) {
    global.removeDeadConstantUsers();
    if (isMarker(&global) && global.use_empty())
      global.eraseFromParent();
  }
  return generateCode(**module, arch, CodeForm::CodeObject);
}

namespace {
struct ThreadToHipBinaryPass
    : pumice::impl::ThreadToHipBinaryBase<ThreadToHipBinaryPass> {
  void runOnOperation() override {
    FailureOr<ThreadKernel> kernel = ThreadKernel::find(getOperation());
    if (failed(kernel))
      return signalPassFailure();
    FailureOr<hip::Source> source = hip::printSource(*kernel);
    if (failed(source))
      return signalPassFailure();
    llvm::Expected<std::string> object = compile(*source, kernel->arch);
    if (!object) {
      emitFailure(kernel->function.getLoc(), object.takeError());
      return signalPassFailure();
    }
    kernel->replaceByBinary(*object);
  }
};
} // namespace
