// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Gives each problem of a kernel its share of the grid.

#include "pumice/Conversion/Passes.h"

#include "Tiler.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "pumice/Support/Diagnostics.h"

namespace pumice {
#define GEN_PASS_DEF_ROCKTILE
#include "pumice/Conversion/Passes.h.inc"
} // namespace pumice

using namespace pumice;
using namespace pumice::tile;

/// Whether the counts that the kernel keeps in i32 fit, and its tiles are not
/// so large that merely building them would take long.
static LogicalResult checkLimits(const TilingPlan &plan) {
  const Problem &problem = *plan.problem;
  Location loc = problem.stores.front()->getLoc();
  int64_t trips = plan.getNumTiles(problem.parallel);
  int64_t size = plan.getTileSize(problem.parallel);
  for (const Contraction &contraction : problem.contractions) {
    trips = std::max(trips, plan.getNumTiles(contraction.getContracted()));
    size = std::max({size, plan.getTileSize(contraction.lhs),
                     plan.getTileSize(contraction.rhs)});
  }
  if (trips >= int64_t(1) << 30)
    return emitUnsupported(loc)
           << "the kernel has " << trips << " tiles along "
           << "its results or its depth; the limit is 2^30";
  if (size > kMaxTileElements)
    return emitUnsupported(loc) << "a tile has " << size << " elements; choose "
                                << "a config with at most " << kMaxTileElements;
  for (Operation *op : problem.ops)
    if (auto constant = dyn_cast<arith::ConstantOp>(op);
        constant && !isa<SplatElementsAttr>(constant.getValue()))
      return op->emitOpError(
          "must be a splat; load others from a rock.literal");
  return success();
}

static FailureOr<PerfConfig> getConfig(func::FuncOp kernel) {
  auto text = kernel->getAttrOfType<StringAttr>(rock::kPerfConfigAttr);
  if (!text)
    return emitError(kernel.getLoc(), "the kernel has no ")
           << rock::kPerfConfigAttr << "; run rock-select-config first";
  llvm::Expected<PerfConfig> config = PerfConfig::parse(text.getValue());
  if (!config)
    return emitFailure(kernel.getLoc(), config.takeError());
  return *config;
}

static LogicalResult tileKernel(func::FuncOp kernel) {
  FailureOr<SmallVector<Problem, 1>> problems = Problem::find(kernel);
  if (failed(problems))
    return failure();
  FailureOr<Machine> machine = Machine::get(kernel);
  if (failed(machine))
    return failure();
  FailureOr<PerfConfig> config = getConfig(kernel);
  if (failed(config))
    return failure();
  SmallVector<TilingPlan, 1> plans;
  int64_t grid = 0;
  for (const Problem &problem : *problems) {
    plans.push_back(TilingPlan::get(problem, *machine, *config));
    if (failed(checkLimits(plans.back())))
      return failure();
    grid += plans.back().getGridSize();
  }
  int64_t waves = plans[0].config.numWaves;
  if (grid * waves * machine->target->family.waveSize > UINT32_MAX)
    return emitUnsupported(kernel.getLoc())
           << "a launch of " << grid << " workgroups has over 2^32 threads; "
           << "choose larger tiles, or split the problem";

  Location loc = kernel.getLoc();
  OpBuilder builder(kernel.front().getTerminator());
  Value workgroup = WorkgroupIdOp::create(builder, loc, builder.getI32Type());
  for (const TilingPlan &plan : drop_end(plans)) {
    Value size =
        arith::ConstantIntOp::create(builder, loc, plan.getGridSize(), 32);
    Value isMine = arith::CmpIOp::create(
        builder, loc, arith::CmpIPredicate::ult, workgroup, size);
    auto branch =
        scf::IfOp::create(builder, loc, isMine, /*withElseRegion=*/true);
    builder.setInsertionPoint(branch.thenYield());
    Tiler(builder, plan, *machine).run(workgroup);
    builder.setInsertionPoint(branch.elseYield());
    workgroup = arith::SubIOp::create(builder, loc, workgroup, size);
  }
  Tiler(builder, plans.back(), *machine).run(workgroup);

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
