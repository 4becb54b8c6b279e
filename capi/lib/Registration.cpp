// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "mlir-c/Dialect/MIGraphX.h"
#include "mlir-c/Dialect/Rock.h"
#include "mlir-c/RegisterRocMLIR.h"

#include "mlir/CAPI/Registration.h"
#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "pumice/Driver/Pipelines.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

#include <mutex>

using namespace pumice;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(MIGraphX, migraphx,
                                      migraphx::MIGraphXDialect)
MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Rock, rock, rock::RockDialect)

void mlirRegisterRocMLIRDialects(MlirDialectRegistry registry) {
  if (registry.ptr)
    registerDialects(*unwrap(registry));
}

void mlirRegisterRocMLIRPasses() {
  static std::once_flag once;
  std::call_once(once, registerPasses);
}

static void readDebugFlags() {
  const char *text = std::getenv("ROCMLIR_DEBUG_FLAGS");
  if (!text)
    return;
  mlirRegisterRocMLIRPasses();
  registerAsmPrinterCLOptions();
  registerMLIRContextCLOptions();
  registerPassManagerCLOptions();

  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  SmallVector<const char *> flags;
  llvm::cl::TokenizeGNUCommandLine(text, saver, flags);
  // Some of LLVM's other flags end the process.
  llvm::erase_if(flags, [](StringRef flag) {
    return !flag.starts_with("-") || !flag.ltrim('-').starts_with("mlir-");
  });
  for (const char *&flag : flags)
    flag = saver.save(resolvePrintFlag(flag)).data();
  flags.insert(flags.begin(), "ROCMLIR_DEBUG_FLAGS");
  llvm::cl::ParseCommandLineOptions(static_cast<int>(flags.size()),
                                    flags.data(), "", &llvm::errs());
}

void mlirRegisterRocMLIRLibCLOptions() {
  static std::once_flag once;
  std::call_once(once, readDebugFlags);
}
