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
  if (trips >= int64_t(1) << 30)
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
  for (const Schedule &schedule : drop_end(schedules)) {
    Value size =
        arith::ConstantIntOp::create(builder, loc, schedule.getGridSize(), 32);
    Value isMine = arith::CmpIOp::create(
        builder, loc, arith::CmpIPredicate::ult, workgroup, size);
    auto branch =
        scf::IfOp::create(builder, loc, isMine, /*withElseRegion=*/true);
    builder.setInsertionPoint(branch.thenYield());
    Tiler(builder, schedule).run(workgroup);
    builder.setInsertionPoint(branch.elseYield());
    workgroup = arith::SubIOp::create(builder, loc, workgroup, size);
  }
  Tiler(builder, schedules.back()).run(workgroup);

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
