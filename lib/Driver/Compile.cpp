// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Driver/Compile.h"

#include "Input.h"
#include "pumice/Conversion/Passes.h"
#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "pumice/Driver/Pipelines.h"
#include "pumice/Support/Diagnostics.h"
#include "pumice/Target/Hip/Hip.h"
#include "pumice/Target/RegisterUse.h"
#include "pumice/Target/ThreadKernel.h"
#include "pumice/Target/WaveSize/WaveSize.h"
#include "pumice/Tuning/ConfigModel.h"
#include "pumice/Tuning/Kernel.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace pumice;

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

  /// Adds the passes up to `stage`, from wherever the module stands.
  void addPasses(Stage stage) {
    std::optional<Stage> reached = getStage(*module);
    auto needs = [&](Stage next) { return reached < next && next <= stage; };
    if (needs(Stage::Rock))
      addHighLevelPipeline(passes);
    if (needs(Stage::Tile))
      addKernelPipeline(passes, {options.layoutPolicy, options.narrowLoads});
    if (needs(Stage::Thread))
      addThreadPasses(passes);
    if (needs(Stage::LLVM))
      addControlFlowPasses(passes);
  }

  llvm::Error getError() const {
    return llvm::make_error<Failure>(kind.value_or(FailureKind::Invalid), "");
  }

  OwningOpRef<ModuleOp> module;
  PassManager passes;

private:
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
  if (isPtx(binary.getArch()))
    launch.dynamicLdsBytes = binary.getLdsBytes();
  for (auto [index, type] : enumerate(llvm::concat<const Type>(
           function.getArgumentTypes(), function.getResultTypes()))) {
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
    if (!isa<rock::ContractOp, rock::AttentionOp>(op))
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

static llvm::Expected<CompiledKernel>
compileOnce(ModuleOp module, const CompileOptions &options) {
  if (llvm::Error error = checkInput(module, options))
    return error;
  bool isHip = options.route == Route::Hip;
  if (isHip)
    if (llvm::Error error = checkHipCompiler())
      return error;
  Compilation compilation(module, options);
  compilation.addPasses(Stage::Rock);
  if (failed(compilation.passes.run(*compilation.module)))
    return compilation.getError();
  std::optional<uint64_t> operations = countOperations(*compilation.module);
  compilation.passes.clear();
  compilation.addPasses(isHip ? Stage::Hip : Stage::LLVM);
  compilation.passes.addPass(isHip ? createThreadToHipBinary()
                                   : createThreadToBinary());
  if (failed(compilation.passes.run(*compilation.module)))
    return compilation.getError();
  tile::BinaryOp binary = *compilation.module->getOps<tile::BinaryOp>().begin();
  LaunchFile launch = describeLaunch(
      binary, module.lookupSymbol<FunctionOpInterface>(binary.getKernel()));
  launch.operations = operations;
  return CompiledKernel{binary.getObject().str(), std::move(launch)};
}

static bool spills(const CompiledKernel &kernel) {
  std::optional<RegisterUse> use =
      llvm::expectedToOptional(RegisterUse::read(kernel.codeObject));
  return use && use->spilled;
}

/// Whether it is Pumice that chooses the config, and LLVM that allocates
/// registers.
static bool choosesConfig(ModuleOp module, const CompileOptions &options) {
  WalkResult fixed = module.walk([](Operation *op) {
    return WalkResult(failure(op->hasAttr(rock::kPerfConfigAttr) ||
                              op->hasAttr("perf_config") ||
                              op->hasAttr(tile::kWavesAttr)));
  });
  return options.perfConfig.empty() && options.route != Route::Hip &&
         !fixed.wasInterrupted();
}

/// The model only estimates registers. Where its first choice spills, this
/// compiles the best configs that it expects to need clearly fewer, until one
/// does not.
static std::optional<CompiledKernel> compileLeaner(ModuleOp module,
                                                   CompileOptions options) {
  constexpr int64_t kRegisterStep = 16, kMaxTries = 4;
  Compilation compilation(module, options);
  compilation.addPasses(Stage::Rock);
  if (failed(compilation.passes.run(*compilation.module)))
    return std::nullopt;
  FailureOr<TunableKernel> kernel =
      TunableKernel::get(*compilation.module->getOps<func::FuncOp>().begin());
  if (failed(kernel))
    return std::nullopt;

  // A remark about a config that the user never gave would only puzzle.
  MutedDiagnostics muted(module.getContext());
  int64_t limit = INT64_MAX, tries = 0;
  for (const PerfConfig &config :
       rankConfigs(kernel->getLeading(), kernel->machine)) {
    int64_t registers = estimateConfig(TilingPlan::get(kernel->getLeading(),
                                                       kernel->machine, config),
                                       kernel->machine)
                            .registers;
    if (registers > limit)
      continue;
    if (std::exchange(limit, registers - kRegisterStep) == INT64_MAX)
      continue;
    options.perfConfig = config.str();
    std::optional<CompiledKernel> leaner =
        llvm::expectedToOptional(compileOnce(module, options));
    if (leaner && !spills(*leaner))
      return leaner;
    if (++tries == kMaxTries)
      break;
  }
  return std::nullopt;
}

llvm::Expected<CompiledKernel>
pumice::compileKernel(ModuleOp module, const CompileOptions &options) {
  llvm::Expected<CompiledKernel> kernel = compileOnce(module, options);
  if (kernel && choosesConfig(module, options) && spills(*kernel))
    if (std::optional<CompiledKernel> leaner = compileLeaner(module, options))
      return std::move(*leaner);
  return kernel;
}

llvm::Expected<std::string> pumice::printKernel(ModuleOp module, Stage stage,
                                                const CompileOptions &given) {
  // Show the kernel that compileKernel gives.
  CompileOptions options = given;
  if (stage >= Stage::Tile && stage != Stage::Hip &&
      choosesConfig(module, options)) {
    llvm::Expected<CompiledKernel> first = compileOnce(module, options);
    if (!first)
      return first.takeError();
    if (spills(*first))
      if (std::optional<CompiledKernel> leaner = compileLeaner(module, options))
        options.perfConfig = leaner->launch.perfConfig.value_or("");
  }
  if (llvm::Error error = checkInput(module, options))
    return error;
  Compilation compilation(module, options);
  compilation.addPasses(stage);
  if (failed(compilation.passes.run(*compilation.module)))
    return compilation.getError();
  if (stage <= Stage::Thread) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    compilation.module->print(stream);
    return text;
  }
  CodeForm form = stage == Stage::LLVM ? CodeForm::LLVM : CodeForm::Assembly;
  FailureOr<std::string> code =
      stage == Stage::Hip ? printHipSource(*compilation.module)
                          : translateKernel(*compilation.module, form);
  if (failed(code))
    return compilation.getError();
  return std::move(*code);
}
