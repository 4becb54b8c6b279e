// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Every list of passes, and the registration of all that they need.

#ifndef PUMICE_DRIVER_PIPELINES_H
#define PUMICE_DRIVER_PIPELINES_H

#include "mlir/Pass/PassManager.h"
#include "pumice/Dialect/Tile/Transforms/LayoutPolicy.h"
#include "pumice/Driver/Passes.h"

namespace pumice {

/// The forms that a kernel passes through, in order.
enum class Stage : uint8_t {
  /// Fused.
  Rock,
  /// The same, with the config that its schedule comes of.
  Schedule,
  /// Tiles with layouts, whose LDS buffers are known but not yet placed.
  UnplacedTile,
  Tile,
  Thread,
  /// Thread code in blocks, which only LLVM's route has.
  Blocks,
  /// A `tile.binary`.
  Binary,
};

/// How thread code becomes a code object: by LLVM in this process, or as HIP
/// source by clang.
enum class Route : uint8_t { LLVM, Hip };

struct PipelineOptions {
  tile::LayoutPolicy layoutPolicy = tile::LayoutPolicy::Cost;
  bool narrowLoads = true;
  Route route = Route::LLVM;
  /// Otherwise a first choice is compiled to the end, whatever the stage that
  /// is asked for, to see whether it spills.
  bool allowsScratch = false;
};

void registerDialects(DialectRegistry &registry);

/// Pumice's passes and pipelines, and the upstream passes that they use.
void registerPasses();

/// MLIR's `--mlir-print-ir-before` and `-after` take only passes. In such a
/// flag this replaces a pipeline that was once a pass by its first or last.
std::string resolvePrintFlag(llvm::StringRef flag);

/// From `migraphx` to a fused `rock` kernel. It needs no target.
void addHighLevelPipeline(OpPassManager &passes);
void addFusionPasses(OpPassManager &passes);

/// Adds the passes that take a module from one stage to a later one. From
/// `Stage::Rock`, they run under `rock-try-configs`.
void addPasses(OpPassManager &passes, Stage from, Stage to,
               const PipelineOptions &options = {});

} // namespace pumice

#endif // PUMICE_DRIVER_PIPELINES_H
