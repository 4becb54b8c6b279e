// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Driver/Launch.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "pumice/Support/Error.h"
#include "pumice/Target/WaveSize/WaveSize.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace pumice;
using llvm::Expected;

static std::optional<DataType> getDataType(Type element) {
  if (auto integer = dyn_cast<IntegerType>(element))
    return parseDataType((integer.isUnsigned() ? "uint" : "int") +
                         std::to_string(integer.getWidth()));
  return TypeSwitch<Type, std::optional<DataType>>(element)
      .Case([](Float32Type) { return DataType::Float32; })
      .Case([](Float16Type) { return DataType::Float16; })
      .Case([](BFloat16Type) { return DataType::BFloat16; })
      .Case([](Float8E4M3FNType) { return DataType::Float8E4M3FN; })
      .Case([](Float8E4M3FNUZType) { return DataType::Float8E4M3FNUZ; })
      .Case([](Float8E5M2Type) { return DataType::Float8E5M2; })
      .Case([](Float8E5M2FNUZType) { return DataType::Float8E5M2FNUZ; })
      .Case([](Float8E8M0FNUType) { return DataType::Float8E8M0FNU; })
      .Default([](Type) { return std::nullopt; });
}

static void describeType(LaunchArgument &argument, Type type) {
  // Thread code knows nothing about its pointers.
  if (isa<LLVM::LLVMPointerType>(type)) {
    argument.role = LaunchArgument::Role::Output;
    return;
  }
  if (auto buffer = dyn_cast<MemRefType>(type)) {
    argument.bytes = llvm::divideCeil(
        buffer.getNumElements() * buffer.getElementTypeBitWidth(), 8);
    if ((argument.dtype = getDataType(buffer.getElementType())))
      argument.shape = buffer.getShape().vec();
    return;
  }
  auto shaped = cast<migraphx::MIXRShapedType>(type);
  argument.bytes = shaped.getSpanInBytes();
  if ((argument.dtype = getDataType(shaped.getElementType()))) {
    argument.shape = shaped.getShape().vec();
    argument.strides = shaped.getStrides().vec();
  }
}

static LaunchArgument &addArgument(LaunchFile &launch, std::string name) {
  LaunchArgument &argument = launch.args.emplace_back();
  argument.name = std::move(name);
  argument.offset =
      std::exchange(launch.kernargBytes, launch.kernargBytes + argument.size);
  return argument;
}

static LaunchArgument &addBuffer(LaunchFile &launch, size_t numInputs) {
  size_t index = launch.args.size();
  if (index < numInputs)
    return addArgument(launch, "arg" + std::to_string(index));
  LaunchArgument &result =
      addArgument(launch, "result" + std::to_string(index - numInputs));
  result.role = LaunchArgument::Role::Output;
  return result;
}

static void addStaticArguments(LaunchFile &launch,
                               FunctionOpInterface function) {
  ArrayRef<Type> pointers = function.getArgumentTypes();
  if (isa<LLVM::LLVMFuncOp>(function))
    pointers = pointers.drop_back(launch.tensorMaps.size());
  for (auto [index, type] : enumerate(
           llvm::concat<const Type>(pointers, function.getResultTypes()))) {
    LaunchArgument &argument = addBuffer(launch, pointers.size());
    if (index < pointers.size() &&
        any_of(function.getArgument(index).getUsers(),
               llvm::IsaPred<rock::StoreOp, tile::StoreOp>))
      argument.role = LaunchArgument::Role::Output;
    describeType(argument, type);
  }
}

static void addDynamicArguments(LaunchFile &launch, rock::DynamicAttr dynamic) {
  ArrayRef<rock::BufferAttr> buffers = dynamic.getBuffers();
  size_t numInputs =
      buffers.take_until(std::mem_fn(&rock::BufferAttr::getResult)).size();
  for (rock::BufferAttr buffer : buffers) {
    const Lengths &lengths = buffer.getLengths().getValue();
    const Lengths &strides = buffer.getStrides().getValue();
    LaunchArgument &argument = addBuffer(launch, numInputs);
    argument.bytes =
        llvm::divideCeil(getSpan(lengths, strides, &Length::getTypical) *
                             buffer.getElement().getIntOrFloatBitWidth(),
                         8);
    if ((argument.dtype = getDataType(buffer.getElement()))) {
      argument.shape = ArrayRef<int64_t>(lengths.getTypical()).vec();
      argument.strides = ArrayRef<int64_t>(strides.getTypical()).vec();
    }
  }
  for (rock::SizeAttr size : dynamic.getSizes()) {
    LaunchArgument &argument = addArgument(launch, size.getName().str());
    argument.role = LaunchArgument::Role::Scalar;
    argument.value = size.getTypical();
  }
}

static Expected<SizeRules> getRules(tile::BinaryOp binary,
                                    const IndexExpr &operations) {
  rock::DynamicAttr dynamic = binary.getDynamicAttr();
  SizeRules rules;
  for (rock::SizeAttr size : dynamic.getSizes())
    rules.sizes.push_back(
        {size.getName().str(), size.getMax(), size.getDivisor()});
  std::vector<std::string> names = rules.getNames();
  bool isWhole = dynamic.getGrid() != nullptr;
  auto convert = [&](const IndexExpr &expr) {
    auto formula = expectedToOptional(Formula::parse(toFormula(expr), names));
    isWhole &= formula.has_value();
    return formula.value_or(Formula());
  };
  auto convertArray = [&](const Lengths &lengths, const Lengths &strides) {
    SizeRules::Array array;
    for (auto [length, stride] : zip(lengths, strides)) {
      array.lengths.push_back(convert(length));
      array.strides.push_back(convert(stride));
    }
    return array;
  };

  if (isWhole)
    rules.grid = convert(dynamic.getGrid().getValue());
  if (operations != 0)
    rules.operations = convert(operations);
  for (rock::BufferAttr buffer : dynamic.getBuffers()) {
    rules.buffers.push_back({convertArray(buffer.getLengths().getValue(),
                                          buffer.getStrides().getValue()),
                             buffer.getElement().getIntOrFloatBitWidth()});
    for (auto [stride, packed] :
         zip(rules.buffers.back().strides, buffer.getPacked().getValue())) {
      size_t size = find(names, stride.getText()) - names.begin();
      if (size < names.size() && !rules.sizes[size].packed &&
          toFormula(packed) != stride.getText())
        rules.sizes[size].packed = convert(packed);
    }
  }
  if (ArrayAttr maps = binary.getTensorMapsAttr())
    for (auto map : maps.getAsRange<tile::TensorMapAttr>())
      rules.tensorMaps.push_back(convertArray(
          map.getDynamicExtents() ? map.getDynamicExtents().getValue()
                                  : map.getExtents().asArrayRef(),
          map.getDynamicStrides() ? map.getDynamicStrides().getValue()
                                  : map.getStrides().asArrayRef()));
  for (rock::ConditionAttr condition : dynamic.getConditions())
    rules.conditions.push_back({convert(condition.getValue().getValue()),
                                condition.getMin(), condition.getMax(),
                                condition.getReason().str(),
                                condition.getLimit()});
  if (!isWhole)
    return invalid(rock::kDynamicAttr +
                   " has no grid, or uses a size that it does not list; "
                   "compile the original module");
  return rules;
}

Expected<LaunchFile> pumice::describeLaunch(tile::BinaryOp binary,
                                            FunctionOpInterface function,
                                            const IndexExpr &operations) {
  LaunchFile launch;
  launch.arch = binary.getArch();
  launch.symbol = binary.getKernel();
  launch.grid[0] = binary.getGrid();
  launch.block[0] = binary.getBlock();
  launch.waveSize = binary.getWaveSize();
  launch.anyWaveSize = binary->hasAttr(kAnyWaveSizeAttr);
  launch.perfConfig = binary.getPerfConfig();
  launch.ldsBytes = binary.getLdsBytes();
  launch.workspaceBytes = binary.getWorkspaceBytes();
  if (isPtx(binary.getArch()))
    launch.dynamicLdsBytes = binary.getLdsBytes();
  if (ArrayAttr maps = binary.getTensorMapsAttr())
    for (auto map : maps.getAsRange<tile::TensorMapAttr>())
      launch.tensorMaps.push_back(
          {map.getArgument(), map.getBase(), map.getElementBytes(),
           map.getExtents().asArrayRef(), map.getStrides().asArrayRef(),
           map.getBox().asArrayRef()});
  if (operations != 0)
    launch.operations = operations.isConstant() ? operations.getConstant()
                                                : operations.evaluate({});

  if (rock::DynamicAttr dynamic = binary.getDynamicAttr()) {
    addDynamicArguments(launch, dynamic);
    Expected<SizeRules> rules = getRules(binary, operations);
    if (!rules)
      return rules.takeError();
    launch.dynamic = std::make_shared<const SizeRules>(std::move(*rules));
  } else if (function) {
    addStaticArguments(launch, function);
  }
  for (auto [index, argument] : enumerate(launch.args))
    argument.zeroPrefill =
        is_contained(binary.getZeroPrefill(), static_cast<int64_t>(index));
  return launch;
}
