// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Gives each schedule of a kernel its share of the grid.

#include "pumice/Conversion/Passes.h"

#include "Tiler.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "pumice/Schedule/Kernel.h"
#include "pumice/Support/Diagnostics.h"
#include "llvm/Support/FormatVariadic.h"

namespace pumice {
#define GEN_PASS_DEF_ROCKTILE
#include "pumice/Conversion/Passes.h.inc"
} // namespace pumice

using namespace pumice;
using namespace pumice::tile;

/// Whether the counts that the kernel keeps in i32 fit, and its tiles and its
/// code are not so large that merely building them would take long.
static LogicalResult checkLimits(const Schedule &schedule) {
  const Graph &graph = *schedule.graph;
  Location loc = graph.stores.front()->getLoc();
  int64_t trips = schedule.getNumTiles(schedule.gridDims), size = 1;
  for (const Loop &loop : schedule.loops)
    trips = std::max(trips, loop.tiles);
  for (VariableSet dims : graph.shapes)
    size = std::max(size, schedule.getTileSize(dims));
  if (trips >= kMaxTiles)
    return emitUnsupported(loc)
           << "the kernel has " << trips << " tiles in its "
           << "grid or in a loop; the limit is 2^30";
  if (size > kMaxTileElements)
    return emitUnsupported(loc) << "a tile has " << size << " elements; choose "
                                << "a config with at most " << kMaxTileElements;
  if (schedule.isTooLarge)
    return emitUnsupported(loc)
           << "computing the kernel's reductions again wherever they are "
              "needed "
              "takes too many loops, or nests them too deep; split the module";
  return success();
}

static void remarkOnRepeats(const Schedule &schedule) {
  for (const Step &step : schedule.graph->steps)
    if (double repeats =
            step.kind == Step::Kind::Reduction ? schedule.getRepeats(step) : 0;
        repeats >= 2)
      emitRemark(step.op->getLoc()) << llvm::formatv(
          "this {0} is computed {1:F0} times over, as its results do not fit "
          "on "
          "the chip; that is right but slow, and a kernel of its own would "
          "avoid it",
          step.contraction ? "contraction" : "reduction", repeats);
}

/// What `checkLimits` and `tileKernel` ask of a static kernel, a launch must
/// ask of a dynamic one.
static void recordGrid(func::FuncOp kernel, const IndexExpr &grid,
                       ArrayRef<std::unique_ptr<Tiler>> tilers) {
  rock::DynamicAttr dynamic = rock::getDynamic(kernel);
  if (!dynamic)
    return;
  Builder builder(kernel);
  llvm::SetVector<rock::ConditionAttr> limits;
  auto limit = [&](const IndexExpr &value, int64_t most, StringRef reason) {
    if (value.getRange().hi > most)
      limits.insert(builder.getAttr<rock::ConditionAttr>(
          builder.getAttr<rock::FormulaAttr>(value), 0, most, reason, true));
  };
  limit(grid, UINT32_MAX / tilers[0]->schedule.getNumThreads(),
        "a launch may have at most 2^32 threads");
  for (const std::unique_ptr<Tiler> &tiler : tilers)
    for (const Loop &loop : tiler->schedule.loops)
      limit(tiler->countTiles(loop.dims), kMaxTiles - 1,
            "a loop must have under 2^30 tiles");
  kernel->setAttr(rock::kDynamicAttr,
                  dynamic.withGrid(grid, limits.getArrayRef()));
}

static LogicalResult tileKernel(func::FuncOp kernel) {
  FailureOr<Kernel> graphs = Kernel::get(kernel);
  if (failed(graphs))
    return failure();
  FailureOr<PerfConfig> config = graphs->getConfig();
  if (failed(config))
    return failure();
  SmallVector<Schedule, 1> schedules = graphs->getSchedules(*config);
  int64_t grid = 0;
  for (const Schedule &schedule : schedules) {
    if (failed(checkLimits(schedule)))
      return failure();
    remarkOnRepeats(schedule);
    grid += schedule.getGridSize();
  }
  int64_t waves = schedules[0].config.numWaves;
  if (grid * schedules[0].getNumThreads() > UINT32_MAX)
    return emitUnsupported(kernel.getLoc())
           << "a launch of " << grid << " workgroups has over 2^32 threads; "
           << "choose larger tiles, or split the problem";

  Location loc = kernel.getLoc();
  OpBuilder builder(kernel.front().getTerminator());
  Value workgroup = WorkgroupIdOp::create(builder, loc, builder.getI32Type());
  SmallVector<std::unique_ptr<Tiler>, 1> tilers;
  IndexExpr workgroups;
  for (const Schedule &schedule : schedules)
    workgroups =
        workgroups +
        tilers.emplace_back(std::make_unique<Tiler>(builder, schedule))
            ->countWorkgroups();
  recordGrid(kernel, workgroups, tilers);
  for (const std::unique_ptr<Tiler> &tiler : drop_end(tilers)) {
    Value size = tiler->emitScalar(tiler->countWorkgroups());
    Value isMine = arith::CmpIOp::create(
        builder, loc, arith::CmpIPredicate::ult, workgroup, size);
    auto branch =
        scf::IfOp::create(builder, loc, isMine, /*withElseRegion=*/true);
    builder.setInsertionPoint(branch.thenYield());
    tiler->run(workgroup);
    builder.setInsertionPoint(branch.elseYield());
    workgroup = arith::SubIOp::create(builder, loc, workgroup, size);
  }
  tilers.back()->run(workgroup);

  for (auto store : llvm::make_early_inc_range(kernel.getOps<rock::StoreOp>()))
    store.erase();
  rock::eraseDeadOps(kernel);
  kernel.walk([&](StoreOp store) {
    if (auto buffer = dyn_cast<BlockArgument>(store.getBuffer());
        buffer && store.getAccumulate())
      kernel.setArgAttr(buffer.getArgNumber(), rock::kZeroPrefillAttr,
                        builder.getUnitAttr());
  });
  kernel->setAttr(kGridAttr, builder.getI64IntegerAttr(grid));
  kernel->setAttr(kWavesAttr, builder.getI64IntegerAttr(waves));
  return success();
}

namespace {
struct RockTilePass : pumice::impl::RockTileBase<RockTilePass> {
  void runOnOperation() override {
    if (failed(tileKernel(getOperation())))
      signalPassFailure();
  }
};
} // namespace
