// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Runtime/Runner/Runner.h"

#include "pumice/Runtime/Runner/Buffers.h"
#include "pumice/Support/Error.h"
#include "pumice/Support/MemoryBudget.h"
#include "pumice/Verify/Reference/Inputs.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace pumice;
using llvm::Error;
using llvm::Expected;
using migraphx::MIXRShapedType;

/// Past this span, a buffer's gaps stay untouched so that they cost no memory.
static constexpr int64_t kMaxPoisonedBytes = int64_t(1) << 28;

/// The types of the kernel's pointers, in order.
static SmallVector<MIXRShapedType> getBufferTypes(func::FuncOp function) {
  SmallVector<MIXRShapedType> types;
  for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                            function.getResultTypes()))
    types.push_back(cast<MIXRShapedType>(type));
  return types;
}

static bool arePoisoned(MIXRShapedType type) {
  return type.isPacked() || type.getSpanInBytes() <= kMaxPoisonedBytes;
}

static Error addTensor(MemoryBudget &budget, MIXRShapedType type) {
  if (Error error = budget.addArray(
          reference::getArrayType(type.getElementType()), type.getShape()))
    return error;
  if (arePoisoned(type))
    return budget.addBuffer(type.getSpanInBytes());
  return budget.addBuffer(type.getSpanInBytes(), type.getElementBitWidth(),
                          type.getShape(), type.getStrides());
}

Error pumice::checkRunnable(func::FuncOp function) {
  MemoryBudget budget;
  for (MIXRShapedType type : getBufferTypes(function))
    if (Error error = addTensor(budget, type))
      return unsupported(llvm::formatv(
          "{0} takes the module past what can be run: {1}; to model its "
          "speed, compile it and use 'pumice sim --sample'",
          type, toString(std::move(error))));
  return Error::success();
}

static Expected<std::vector<NpyArray>>
readArguments(func::FuncOp function, ArrayRef<std::string> paths) {
  if (paths.size() != function.getNumArguments())
    return invalid(llvm::formatv(
        "the function has {0} arguments, but {1} inputs are given; give one "
        "--input for each, or none for seeded values",
        function.getNumArguments(), paths.size()));
  std::vector<NpyArray> arrays;
  for (auto [number, path] : llvm::enumerate(paths)) {
    Expected<NpyArray> array = readNpy(path);
    if (!array)
      return array.takeError();
    BlockArgument argument = function.getArgument(number);
    MIXRShapedType type = migraphx::getShapedType(argument);
    bool isUntyped = array->isUntyped;
    array = convertArray(type, *array);
    if (!array)
      return withPlace(path + ", for argument " + Twine(number),
                       array.takeError());
    if (isUntyped)
      emitRemark(argument.getLoc())
          << path << " does not name its element type, and is read as "
          << type.getElementType();
    arrays.push_back(std::move(*array));
  }
  return arrays;
}

Expected<Inputs> pumice::getInputs(func::FuncOp function,
                                   ArrayRef<std::string> paths, uint64_t seed) {
  Inputs inputs;
  if (!paths.empty()) {
    if (!function.getOps<migraphx::DerefOp>().empty())
      return unsupported("a file cannot give the addresses that "
                         "'migraphx.deref' reads; leave out --input for seeded "
                         "pages, or pass the pages as an argument and use "
                         "'migraphx.gather'");
    if (Error error = readArguments(function, paths).moveInto(inputs.arguments))
      return error;
    return inputs;
  }
  inputs.arguments = reference::makeInputs(function, seed);
  auto getAddress = [&](size_t pool) {
    return sim::getBufferAddress(getBufferTypes(function).size() + pool);
  };
  if (Error error =
          reference::makePools(function, inputs.arguments, seed, getAddress)
              .moveInto(inputs.pools))
    return error;
  return inputs;
}

/// Poisons what a launch would find as garbage.
static void prepareBuffer(MIXRShapedType type,
                          MutableArrayRef<uint8_t> memory) {
  if (arePoisoned(type))
    return poisonBuffer(type, memory);
  auto element = MIXRShapedType::get(type.getShape(),
                                     SmallVector<int64_t>(type.getRank(), 0),
                                     type.getElementType());
  SmallVector<uint8_t> poison(element.getSpanInBytes());
  poisonBuffer(element, poison);
  packArray(type, unpackArray(element, poison), memory);
}

/// All but the prefill of an argument follows from the function's type, so that
/// a kernel cannot pass by describing itself wrongly.
static Expected<LaunchFile> describeByType(const LaunchFile &given,
                                           ArrayRef<MIXRShapedType> types,
                                           size_t numInputs) {
  size_t pointers = range_size(given.getBuffers());
  if (pointers != types.size())
    return invalid(llvm::formatv(
        "the kernel takes {0} pointers, but the function needs {1}", pointers,
        types.size()));
  LaunchFile file = given;
  for (auto [number, type] : llvm::enumerate(types)) {
    LaunchArgument &arg = file.args[number];
    arg = {};
    arg.name = given.args[number].name;
    arg.offset = 8 * number;
    arg.bytes = type.getSpanInBytes();
    if (number < numInputs)
      continue;
    arg.role = LaunchArgument::Role::Output;
    arg.zeroPrefill = given.args[number].zeroPrefill;
    if (arg.zeroPrefill && !type.isPacked() && type.getSpan())
      return invalid("the kernel asks to clear " + arg.name +
                     ", whose gaps may hold other data");
  }
  return file;
}

Expected<RunResult>
pumice::runOnDevice(const Device &device, func::FuncOp function,
                    StringRef codeObject, const LaunchFile &launch,
                    ArrayRef<NpyArray> arguments, const RunOptions &options) {
  SmallVector<MIXRShapedType> types = getBufferTypes(function);
  Expected<LaunchFile> file = describeByType(launch, types, arguments.size());
  if (!file)
    return file.takeError();
  auto kernel = device.load(codeObject, *file);
  if (!kernel)
    return kernel.takeError();

  std::vector<sim::LazyMemory> memories;
  std::vector<LaunchBuffer> buffers;
  for (auto [number, type] : llvm::enumerate(types)) {
    auto memory = sim::LazyMemory::allocate(type.getSpanInBytes());
    if (!memory)
      return memory.takeError();
    unsigned elementBytes = llvm::divideCeil(type.getElementBitWidth(), 8);
    LaunchBuffer &buffer = buffers.emplace_back();
    buffer.bytes = memories.emplace_back(std::move(*memory)).getBytes();
    buffer.misalignment = options.misalign ? elementBytes : 0;
    prepareBuffer(type, buffer.bytes);
    if (number < arguments.size())
      packArray(type, arguments[number], buffer.bytes);
    else if (!type.isPacked() && type.getElementBitWidth() >= 8)
      buffer.writable = {elementBytes, type.getShape(), type.getStrides()};
  }

  std::vector<LaunchPool> pools;
  for (const reference::Pool &pool : options.pools) {
    auto type = MIXRShapedType::get(pool.values.shape, {1}, pool.elementType);
    auto memory = sim::LazyMemory::allocate(type.getSpanInBytes());
    if (!memory)
      return memory.takeError();
    pools.push_back({"the pages of " + file->args[pool.table].name,
                     memories.emplace_back(std::move(*memory)).getBytes()});
    packArray(type, pool.values, pools.back().bytes);
  }

  RunResult run;
  if (Error error = (*kernel)
                        ->launch(buffers, pools, getSizes(*file))
                        .moveInto(run.report))
    return error;
  for (size_t number = arguments.size(); number < types.size(); ++number) {
    MIXRShapedType type = types[number];
    const LaunchArgument &arg = file->args[number];
    // Only the simulator protects gaps, and only whole bytes.
    bool isProtected = run.report.stats && type.getElementBitWidth() >= 8;
    if (!isProtected && !arg.zeroPrefill && arePoisoned(type))
      if (std::optional<int64_t> gap =
              findDamagedGap(type, buffers[number].bytes))
        return invalid(llvm::formatv(
            "the kernel wrote offset {0} of {1}, which is not an element", *gap,
            arg.name));
    run.results.push_back(unpackArray(type, buffers[number].bytes));
  }
  return run;
}

reference::EvaluateOptions
pumice::getEvaluateOptions(const LaunchFile &launch) {
  reference::EvaluateOptions options;
  options.arch = launch.arch;
  std::string config = launch.perfConfig.value_or("");
  options.splitsF32 = StringRef(config).contains("useBf16x3ForF32=1");
  StringRef rest = StringRef(config).split("splitKFactor=").second;
  bool addsToResults = llvm::any_of(
      launch.args, [](const LaunchArgument &arg) { return arg.zeroPrefill; });
  int64_t splits = 0;
  if (addsToResults && !rest.consumeInteger(10, splits) && splits > 1)
    options.splitK = splits;
  return options;
}
