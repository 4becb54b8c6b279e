// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<mlir::func::FuncDialect, pumice::migraphx::MIGraphXDialect>();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Pumice's pass driver\n", registry));
}
