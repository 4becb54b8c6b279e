// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Driver/Pipelines.h"

#include "../FatalErrors.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  pumice::blameFatalErrorsOnInput("pumice-opt");
  mlir::DialectRegistry registry;
  pumice::registerDialects(registry);
  pumice::registerPasses();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Pumice's pass driver\n", registry));
}
