// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Driver/Pipelines.h"

#include "../FatalErrors.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/StringSaver.h"

int main(int argc, char **argv) {
  pumice::blameFatalErrorsOnInput("pumice-opt");
  mlir::DialectRegistry registry;
  pumice::registerDialects(registry);
  pumice::registerPasses();
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  for (char *&flag : llvm::MutableArrayRef(argv, argc))
    flag =
        const_cast<char *>(saver.save(pumice::resolvePrintFlag(flag)).data());
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Pumice's pass driver\n", registry));
}
