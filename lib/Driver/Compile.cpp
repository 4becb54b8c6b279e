// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Driver/Compile.h"

#include "Input.h"
#include "mlir/IR/Verifier.h"
#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Target/Hip/Hip.h"
#include "pumice/Target/ThreadKernel.h"
#include "pumice/Target/WaveSize/WaveSize.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace pumice;

/// Takes a module that is not there yet to Stage::Rock.
static LogicalResult fuse(ModuleOp module) {
  PassManager passes(module->getName());
  passes.enableVerifier(false);
  if (!getStage(module))
    addHighLevelPipeline(passes);
  else if (!all_of(module.getOps<func::FuncOp>(), rock::isFused))
    addFusionPasses(passes);
  return passes.run(module);
}

namespace {
/// A copy of a module on its way through the pipelines.
class Compilation {
public:
  Compilation(ModuleOp original, const CompileOptions &options)
      : module(original.clone()), passes(original.getContext()),
        handler(original.getContext(),
                [this](Diagnostic &diagnostic) {
                  if (diagnostic.getSeverity() == DiagnosticSeverity::Error &&
                      !kind)
                    kind = getFailureKind(diagnostic);
                  return failure();
                }),
        options(options) {
    for (auto function : module->getOps<func::FuncOp>()) {
      if (!options.arch.empty())
        retarget(function, options.arch);
      if (!options.perfConfig.empty())
        function->setAttr(
            rock::kPerfConfigAttr,
            StringAttr::get(original.getContext(), options.perfConfig));
    }
    // The tests verify after each pass, through pumice-opt.
    passes.enableVerifier(false);
  }

  /// Takes the module to `stage`, from wherever it stands.
  LogicalResult runTo(Stage stage) {
    if (failed(fuse(*module)))
      return failure();
    passes.clear();
    addPasses(passes, *getStage(*module), stage, options);
    return passes.run(*module);
  }

  llvm::Error getError() const {
    return llvm::make_error<Failure>(kind.value_or(FailureKind::Invalid), "");
  }

  OwningOpRef<ModuleOp> module;

private:
  PassManager passes;
  std::optional<FailureKind> kind;
  ScopedDiagnosticHandler handler;
  const CompileOptions &options;
};
} // namespace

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

static LaunchFile describeLaunch(tile::BinaryOp binary,
                                 FunctionOpInterface function) {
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
  ArrayRef<Type> pointers = function.getArgumentTypes();
  if (ArrayAttr maps = binary.getTensorMapsAttr()) {
    for (auto map : maps.getAsRange<tile::TensorMapAttr>())
      launch.tensorMaps.push_back(
          {map.getArgument(), map.getBase(), map.getElementBytes(),
           map.getExtents().asArrayRef(), map.getStrides().asArrayRef(),
           map.getBox().asArrayRef()});
    if (isa<LLVM::LLVMFuncOp>(function))
      pointers = pointers.drop_back(maps.size());
  }
  for (auto [index, type] : enumerate(
           llvm::concat<const Type>(pointers, function.getResultTypes()))) {
    LaunchArgument &argument = launch.args.emplace_back();
    bool isResult = index >= function.getNumArguments();
    argument.name =
        isResult ? "result" + std::to_string(index - function.getNumArguments())
                 : "arg" + std::to_string(index);
    if (isResult || any_of(function.getArgument(index).getUsers(),
                           llvm::IsaPred<rock::StoreOp, tile::StoreOp>))
      argument.role = LaunchArgument::Role::Output;
    argument.offset =
        std::exchange(launch.kernargBytes, launch.kernargBytes + argument.size);
    argument.zeroPrefill =
        is_contained(binary.getZeroPrefill(), static_cast<int64_t>(index));
    describeType(argument, type);
  }
  return launch;
}

/// The multiplications and additions of the contractions. None if there are
/// none, or if `module` is past the stage that shows them.
static std::optional<uint64_t> countOperations(ModuleOp module) {
  uint64_t sum = 0;
  module.walk([&](Operation *op) {
    if (!rock::isContraction(op))
      return;
    auto getShape = [&](unsigned index) {
      return cast<ShapedType>(op->getOperand(index).getType()).getShape();
    };
    uint64_t count = 2;
    for (auto [left, right] : zip_equal(getShape(0), getShape(1)))
      count = llvm::SaturatingMultiply<uint64_t>(count, std::max(left, right));
    sum = llvm::SaturatingAdd(sum, count);
  });
  return sum ? std::optional(sum) : std::nullopt;
}

llvm::Expected<CompiledKernel>
pumice::compileKernel(ModuleOp module, const CompileOptions &options) {
  if (llvm::Error error = checkInput(module, options))
    return error;
  if (options.route == Route::Hip)
    if (llvm::Error error = checkHipCompiler())
      return error;
  Compilation compilation(module, options);
  if (failed(compilation.runTo(Stage::Rock)))
    return compilation.getError();
  std::optional<uint64_t> operations = countOperations(*compilation.module);
  if (failed(compilation.runTo(Stage::Binary)))
    return compilation.getError();
  tile::BinaryOp binary = *compilation.module->getOps<tile::BinaryOp>().begin();
  LaunchFile launch = describeLaunch(
      binary, module.lookupSymbol<FunctionOpInterface>(binary.getKernel()));
  launch.operations = operations;
  return CompiledKernel{binary.getObject().str(), std::move(launch)};
}

static Stage getSourceStage(TextForm form) {
  switch (form) {
  case TextForm::Rock:
    return Stage::Rock;
  case TextForm::Schedule:
    return Stage::Schedule;
  case TextForm::Tile:
    return Stage::Tile;
  case TextForm::Thread:
  case TextForm::Hip:
    return Stage::Thread;
  case TextForm::LLVM:
  case TextForm::Assembly:
    return Stage::Blocks;
  }
  llvm_unreachable("every form is printed from some stage");
}

static FailureOr<std::string> print(ModuleOp module, TextForm form) {
  if (form == TextForm::Hip)
    return printHipSource(module);
  if (form > TextForm::Hip)
    return translateKernel(module, form == TextForm::LLVM ? CodeForm::LLVM
                                                          : CodeForm::Assembly);
  std::string text;
  llvm::raw_string_ostream os(text);
  if (form != TextForm::Schedule)
    module->print(os);
  else if (getStage(module) != Stage::Rock)
    return emitError(module.getLoc(), "the module is tiled already, and has no "
                                      "schedule; give the original module");
  else if (failed(printSchedule(*rock::getOnlyFunction(module), os)))
    return failure();
  return text;
}

llvm::Expected<std::string> pumice::printKernel(ModuleOp module, TextForm form,
                                                const CompileOptions &given) {
  CompileOptions options = given;
  if (form == TextForm::Hip)
    options.route = Route::Hip;
  if (llvm::Error error = checkInput(module, options))
    return error;
  Compilation compilation(module, options);
  if (failed(compilation.runTo(getSourceStage(form))))
    return compilation.getError();
  FailureOr<std::string> text = print(*compilation.module, form);
  if (failed(text))
    return compilation.getError();
  return std::move(*text);
}

FailureOr<Kernel> pumice::lowerToKernel(ModuleOp module) {
  if (failed(verify(module)) || failed(rock::getOnlyFunction(module)) ||
      failed(fuse(module)))
    return failure();
  return Kernel::get(*rock::getOnlyFunction(module));
}
