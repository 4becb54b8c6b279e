// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "pumice/Driver/Pipelines.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Transforms/Passes.h"
#include "pumice/Conversion/Passes.h"
#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "pumice/Dialect/Thread/Transforms/Passes.h"
#include "pumice/Dialect/Tile/Transforms/Passes.h"
#include "pumice/Fusion/Passes.h"
#include "pumice/Target/Hip/Hip.h"
#include "pumice/Target/WaveSize/WaveSize.h"
#include "llvm/ADT/StringExtras.h"

using namespace pumice;

void pumice::registerDialects(DialectRegistry &registry) {
  registry
      .insert<arith::ArithDialect, func::FuncDialect, LLVM::LLVMDialect,
              math::MathDialect, scf::SCFDialect, migraphx::MIGraphXDialect,
              rock::RockDialect, thread::ThreadDialect, tile::TileDialect>();
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
}

void pumice::addFusionPasses(OpPassManager &passes) {
  OpPassManager &kernel = passes.nest<func::FuncOp>();
  kernel.addPass(createSplitJoinedReductions());
  kernel.addPass(createFuse());
  kernel.addPass(createFoldSoftmax());
  kernel.addPass(createMaskPages());
}

void pumice::addHighLevelPipeline(OpPassManager &passes) {
  passes.addPass(createImportMIGraphX());
  addFusionPasses(passes);
}

static void addTileToThread(OpPassManager &passes, bool pinsOrder) {
  passes.addPass(createTileExpand());
  passes.addPass(thread::createRemoveDeadCode());
  passes.addPass(thread::createScheduleInstructions({pinsOrder}));
}

/// Adds the passes that lead to `stage` from the one before.
static void addStage(OpPassManager &passes, Stage stage,
                     const PipelineOptions &options) {
  auto addToKernel = [&](auto... pass) {
    OpPassManager &kernel = passes.nest<func::FuncOp>();
    (kernel.addPass(std::move(pass)), ...);
  };
  bool isHip = options.route == Route::Hip;
  switch (stage) {
  case Stage::Rock:
  case Stage::Schedule:
    return;
  case Stage::UnplacedTile:
    addToKernel(createRockTile());
    if (options.narrowLoads)
      addToKernel(tile::createNarrowRedundantLoads());
    return addToKernel(
        tile::createNarrowArithmetic(), tile::createHoistInvariants(),
        tile::createAssignLayouts(),
        tile::createRemoveLayoutConversions({options.layoutPolicy}),
        tile::createLowerReductions(), tile::createStageThroughLds(),
        tile::createAssignRoles(), tile::createPipeline());
  case Stage::Tile:
    return addToKernel(tile::createPlanLds(), tile::createInsertBarriers());
  case Stage::Thread:
    addToKernel(createCheckWaveSize(), tile::createLowerBufferRsrc());
    return addTileToThread(passes, /*pinsOrder=*/isHip);
  case Stage::Blocks:
    if (!isHip)
      passes.addPass(thread::createLowerControlFlow());
    return;
  case Stage::Binary:
    return passes.addPass(isHip ? createThreadToHipBinary()
                                : createThreadToBinary());
  }
}

void pumice::addPasses(OpPassManager &passes, Stage from, Stage to,
                       const PipelineOptions &options) {
  if (from != Stage::Rock || to == Stage::Rock) {
    for (Stage stage = from; stage < to;) {
      stage = static_cast<Stage>(llvm::to_underlying(stage) + 1);
      addStage(passes, stage, options);
    }
    return;
  }
  TryConfigsOptions lists;
  // On the HIP route it is clang that allocates registers, if it is there at
  // all.
  lists.allowScratch = options.allowsScratch || options.route == Route::Hip;
  auto fill = [&](SmallVectorImpl<OpPassManager> &list, Stage first,
                  Stage last) {
    if (first < last)
      addPasses(list.emplace_back(ModuleOp::getOperationName()), first, last,
                options);
  };
  fill(lists.passes, Stage::Schedule, to);
  fill(lists.trial, to, lists.allowScratch ? Stage::Tile : Stage::Binary);
  passes.addPass(createTryConfigs(std::move(lists)));
}

namespace {
template <typename Self>
struct TilingFlags : PassPipelineOptions<Self> {
  template <typename T>
  using Option = mlir::detail::PassOptions::Option<T>;

  Option<tile::LayoutPolicy> layoutPolicy{
      *this, "layout-policy",
      llvm::cl::desc("How layout conflicts are settled"),
      llvm::cl::init(tile::LayoutPolicy::Cost), tile::getLayoutPolicyValues()};
  Option<bool> narrowLoads{*this, "narrow-loads",
                           llvm::cl::desc("Whether loads are narrowed"),
                           llvm::cl::init(true)};
};

struct KernelFlags : TilingFlags<KernelFlags> {};

struct SelectFlags : TilingFlags<SelectFlags> {
  Option<bool> keepTiles{
      *this, "keep-tiles",
      llvm::cl::desc("Whether the kernel is also tiled with the config")};
};
} // namespace

void pumice::registerPasses() {
  registerConversionPasses();
  registerDriverPasses();
  registerFusionPasses();
  registerHipPasses();
  registerWaveSizePasses();
  thread::registerThreadPasses();
  tile::registerTilePasses();
  registerCanonicalizerPass();
  registerCSEPass();

  for (StringRef name : {"rock-highlevel-pipeline", "migraphx-to-rock"})
    PassPipelineRegistration<>(name, "From migraphx to a fused rock kernel",
                               addHighLevelPipeline);
  PassPipelineRegistration<SelectFlags>(
      "rock-select-config", "Settle the config that a kernel is tiled with",
      [](OpPassManager &passes, const SelectFlags &flags) {
        addPasses(passes, Stage::Rock,
                  flags.keepTiles ? Stage::UnplacedTile : Stage::Schedule,
                  {flags.layoutPolicy, flags.narrowLoads});
      });
  PassPipelineRegistration<KernelFlags>(
      "rock-kernel-pipeline",
      "From rock to tiles with layouts, LDS and barriers",
      [](OpPassManager &passes, const KernelFlags &flags) {
        addPasses(passes, Stage::Rock, Stage::Tile,
                  {flags.layoutPolicy, flags.narrowLoads});
      });
  PassPipelineRegistration<>("tile-to-thread",
                             "From tiles to the scheduled code of one thread",
                             [](OpPassManager &passes) {
                               addTileToThread(passes, /*pinsOrder=*/false);
                             });
  PassPipelineRegistration<>("rock-backend-pipeline",
                             "From tiles to a code object",
                             [](OpPassManager &passes) {
                               addPasses(passes, Stage::Tile, Stage::Binary);
                             });
}

std::string pumice::resolvePrintFlag(StringRef flag) {
  static constexpr std::array<StringLiteral, 3> kPipelines[] = {
      {"migraphx-to-rock", "migraphx-import", "rock-fold-softmax"},
      {"rock-select-config", "rock-try-configs", "rock-try-configs"},
      {"tile-to-thread", "tile-expand", "thread-schedule-instructions"}};
  auto [name, value] = flag.split('=');
  bool isAfter = name.ltrim('-') == "mlir-print-ir-after";
  if (value.empty() || (!isAfter && name.ltrim('-') != "mlir-print-ir-before"))
    return flag.str();
  SmallVector<StringRef> passes(llvm::split(value, ','));
  for (auto [pipeline, first, last] : kPipelines)
    llvm::replace(passes, StringRef(pipeline),
                  StringRef(isAfter ? last : first));
  return (name + "=" + llvm::join(passes, ",")).str();
}
