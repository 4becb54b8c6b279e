// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Exposes the reference evaluator to tests. For each argument it writes
// argN.npy, and argN.bin with the memory that a kernel sees. Each resultN.npy
// is float64, with a last axis of (lowest, highest, may be NaN). A pool of
// pages is poolA.npy, where A is its address.

#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "pumice/Runtime/Runner/Buffers.h"
#include "pumice/Runtime/Runner/Runner.h"
#include "pumice/Support/Error.h"
#include "pumice/Support/OutputFile.h"

#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace pumice;

static cl::opt<std::string> modulePath(cl::Positional, cl::Required);
static cl::opt<std::string> folder(cl::Positional, cl::Required);
static cl::list<std::string> inputs("input");
static cl::opt<uint64_t> seed("seed");
static cl::opt<int64_t> splitK("split-k", cl::init(1));
static cl::opt<std::string> arch("arch");

static NpyArray toArray(mlir::Type type, const reference::Bounds &bounds) {
  SmallVector<int64_t> shape(cast<migraphx::MIXRShapedType>(type).getShape());
  shape.push_back(3);
  NpyArray array = NpyArray::zeros(DataType::Float64, shape);
  for (auto [i, interval] : enumerate(bounds)) {
    std::array<double, 3> fields = {interval.lo, interval.hi,
                                    interval.mayBeNaN ? 1.0 : 0.0};
    std::memcpy(&array.bytes[i * sizeof(fields)], &fields, sizeof(fields));
  }
  return array;
}

static Error run() {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<mlir::func::FuncDialect, migraphx::MIGraphXDialect>();
  auto module = mlir::parseSourceFile<mlir::ModuleOp>(modulePath, &context);
  if (!module)
    return invalid("cannot read the module");
  auto function = reference::getFunction(*module);
  if (!function)
    return function.takeError();
  if (Error error = reference::checkEvaluable(*function))
    return error;
  Expected<Inputs> given = getInputs(*function, inputs, seed);
  if (!given)
    return given.takeError();
  auto results = reference::evaluate(
      *function, given->arguments,
      {.splitK = splitK, .arch = arch, .pools = given->pools});
  if (!results)
    return results.takeError();

  for (const reference::Pool &pool : given->pools)
    if (Error error = writeNpy(
            pool.values,
            formatv("{0}/pool{1}.npy", folder.getValue(), pool.address).str()))
      return error;
  for (auto [i, array] : enumerate(given->arguments)) {
    std::string stem = formatv("{0}/arg{1}", folder.getValue(), i);
    auto type = cast<migraphx::MIXRShapedType>(function->getArgumentTypes()[i]);
    std::vector<uint8_t> memory(type.getSpanInBytes());
    poisonBuffer(type, memory);
    packArray(type, array, memory);
    if (Error error =
            joinErrors(writeNpy(array, stem + ".npy"),
                       writeOutputFile(stem + ".bin", toStringRef(memory))))
      return error;
  }
  for (auto [i, bounds] : enumerate(*results))
    if (Error error =
            writeNpy(toArray(function->getResultTypes()[i], bounds),
                     formatv("{0}/result{1}.npy", folder.getValue(), i).str()))
      return error;
  return Error::success();
}

int main(int argc, char **argv) {
  cl::ParseCommandLineOptions(argc, argv);
  Error error = run();
  if (!error)
    return 0;
  FailureInfo failure = takeFailure(std::move(error));
  errs() << "error: " << failure.text << "\n";
  return static_cast<int>(failure.kind);
}
