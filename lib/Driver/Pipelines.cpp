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
#include "pumice/Target/Hip/Hip.h"
#include "pumice/Target/WaveSize/WaveSize.h"

using namespace pumice;

void pumice::registerDialects(DialectRegistry &registry) {
  registry
      .insert<arith::ArithDialect, func::FuncDialect, LLVM::LLVMDialect,
              math::MathDialect, scf::SCFDialect, migraphx::MIGraphXDialect,
              rock::RockDialect, thread::ThreadDialect, tile::TileDialect>();
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
}

void pumice::addHighLevelPipeline(OpPassManager &passes) {
  passes.addPass(createMIGraphXToRock());
}

void pumice::addKernelPipeline(OpPassManager &passes,
                               const SelectConfigOptions &options) {
  OpPassManager &kernel = passes.nest<func::FuncOp>();
  SelectConfigOptions selectAndTile = options;
  selectAndTile.keepTiles = true;
  kernel.addPass(createSelectConfig(selectAndTile));
  kernel.addPass(tile::createPlanLds());
  kernel.addPass(tile::createInsertBarriers());
}

static void addTileToThread(OpPassManager &passes) {
  passes.addPass(createTileExpand());
  passes.addPass(thread::createRemoveDeadCode());
  passes.addPass(thread::createScheduleInstructions());
}

void pumice::addThreadPasses(OpPassManager &passes) {
  OpPassManager &kernel = passes.nest<func::FuncOp>();
  kernel.addPass(createCheckWaveSize());
  kernel.addPass(tile::createLowerBufferRsrc());
  addTileToThread(passes);
}

void pumice::addControlFlowPasses(OpPassManager &passes) {
  passes.addPass(thread::createLowerControlFlow());
}

void pumice::addBackendPipeline(OpPassManager &passes) {
  addThreadPasses(passes);
  addControlFlowPasses(passes);
  passes.addPass(createThreadToBinary());
}

namespace {
struct KernelPipelineOptions : PassPipelineOptions<KernelPipelineOptions> {
  Option<tile::LayoutPolicy> layoutPolicy{
      *this, "layout-policy",
      llvm::cl::desc("How layout conflicts are settled"),
      llvm::cl::init(tile::LayoutPolicy::Cost), tile::getLayoutPolicyValues()};
  Option<bool> narrowLoads{*this, "narrow-loads",
                           llvm::cl::desc("Whether loads are narrowed"),
                           llvm::cl::init(true)};
};
} // namespace

void pumice::registerPasses() {
  registerConversionPasses();
  registerHipPasses();
  registerTuningPasses();
  registerWaveSizePasses();
  thread::registerThreadPasses();
  tile::registerTilePasses();
  registerCanonicalizerPass();
  registerCSEPass();

  PassPipelineRegistration<>("rock-highlevel-pipeline", "From migraphx to rock",
                             addHighLevelPipeline);
  PassPipelineRegistration<KernelPipelineOptions>(
      "rock-kernel-pipeline",
      "From rock to tiles with layouts, LDS and barriers",
      [](OpPassManager &passes, const KernelPipelineOptions &options) {
        addKernelPipeline(passes, {options.layoutPolicy, options.narrowLoads});
      });
  PassPipelineRegistration<>("tile-to-thread",
                             "From tiles to the scheduled code of one thread",
                             addTileToThread);
  PassPipelineRegistration<>("rock-backend-pipeline",
                             "From tiles to a code object", addBackendPipeline);
}
