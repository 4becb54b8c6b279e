// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs the kernels that a test of the C API has left in a folder, and compares
// their results with the reference. Each line of FOLDER/launches is "N BLOCK
// GRID PREFILL...", for N.mlir and N.hsaco: all that MIGraphX knows of a
// launch.

#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "pumice/Runtime/Runner/Runner.h"
#include "pumice/Runtime/Runner/Verify.h"
#include "pumice/Support/Error.h"
#include "pumice/Verify/Reference/Inputs.h"

#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace pumice;

static Error check(const std::string &stem, ArrayRef<unsigned> numbers) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<mlir::func::FuncDialect, migraphx::MIGraphXDialect>();
  auto module = mlir::parseSourceFile<mlir::ModuleOp>(stem + ".mlir", &context);
  auto code = MemoryBuffer::getFile(stem + ".hsaco");
  if (!module || !code || numbers.size() < 2)
    return invalid("cannot read the kernel");
  auto function = reference::getFunction(*module);
  if (!function)
    return function.takeError();

  mlir::Operation *op = *function;
  auto arch = op->getAttrOfType<mlir::StringAttr>(
      op->hasAttr("arch") ? "arch" : "rock.arch");
  auto device = Device::openSimulator(arch ? arch.getValue() : "");
  if (!device)
    return device.takeError();
  Expected<DeviceInfo> info = (*device)->query();
  if (!info)
    return info.takeError();

  LaunchFile launch;
  launch.arch = info->arch;
  launch.waveSize = info->waveSize;
  launch.symbol = function->getName();
  launch.block[0] = numbers[0];
  launch.grid[0] = numbers[1];
  launch.args.resize(function->getNumArguments() + function->getNumResults());
  for (auto [index, argument] : enumerate(launch.args)) {
    argument.offset =
        std::exchange(launch.kernargBytes, launch.kernargBytes + argument.size);
    if (index >= function->getNumArguments())
      argument.role = LaunchArgument::Role::Output;
  }
  for (unsigned index : numbers.drop_front(2)) {
    if (index < function->getNumArguments() || index >= launch.args.size())
      return invalid("the prefill names no result");
    launch.args[index].zeroPrefill = true;
  }

  auto arguments = reference::makeInputs(*function, /*seed=*/1);
  auto run = runOnDevice(**device, *function, (*code)->getBuffer(), launch,
                         arguments, {/*misalign=*/true});
  if (!run)
    return run.takeError();
  auto bounds = reference::evaluate(*function, arguments, {});
  if (!bounds)
    return bounds.takeError();
  Verdict verdict = compareResults(*function, run->results, *bounds);
  if (verdict.wrong || verdict.unbounded)
    return invalid("the results do not match the reference" + verdict.details);
  return Error::success();
}

int main(int argc, char **argv) {
  std::string folder = argc == 2 ? argv[1] : "";
  auto launches = MemoryBuffer::getFile(folder + "/launches");
  if (!launches) {
    errs() << "usage: pumice-check-kernels FOLDER\n";
    return 1;
  }
  int status = 0;
  for (StringRef line : split((*launches)->getBuffer().rtrim(), '\n')) {
    auto [name, rest] = line.split(' ');
    SmallVector<unsigned> numbers;
    for (StringRef word : split(rest, ' '))
      word.getAsInteger(10, numbers.emplace_back());
    std::string stem = folder + "/" + name.str();
    if (Error error = check(stem, numbers)) {
      errs() << stem << ": " << toString(std::move(error)) << "\n";
      status = 1;
    }
  }
  return status;
}
