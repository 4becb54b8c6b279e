// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Conversion passes
//
// These lower a kernel from each dialect to the next, and finally to a code
// object.

#ifndef PUMICE_CONVERSION_PASSES_TD
#define PUMICE_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ImportMIGraphX : Pass<"migraphx-import", "::mlir::ModuleOp"> {
  let summary = "Translate each migraphx op into rock, arith and math ops";
  let description = [{
    Expects one function of `migraphx` ops. Afterwards the function takes flat
    buffers, first for its arguments and then for its results. Each op is
    translated by itself, and nothing is fused yet. The pipeline
    `migraphx-to-rock` is this pass followed by the fusion passes.

    If lengths or strides are dynamic, the pass infers which of them a launch
    must give, and lists those in `rock.dynamic`.

    Floats narrower than f32 are computed in f32. They are rounded where a
    `convert` says so, where they enter a contraction or memory, and before an
    op such as `floor` or `greater` that could magnify the difference.

    Refuses as unsupported: unknown ops, f64, arithmetic in 4-bit types or E8M0,
    a filter with dynamic lengths, a result whose elements share addresses, and
    a module past the size limits. `docs/limits.md` has the details.
  }];
  let dependentDialects = ["::pumice::rock::RockDialect"];
}

def RockTile : Pass<"rock-tile", "::mlir::func::FuncOp"> {
  let summary = "Turn a rock kernel into the program of one workgroup";
  let description = [{
    Expects a fused kernel with a `rock.perf_config`. Builds the kernel's
    schedule, which is its grid, its loops and the reductions that they carry,
    and emits that as `tile` ops with no layouts yet. If the schedule computes a
    reduction more than once, a remark says so. Attention skips the tiles of
    keys that are masked entirely.

    One workgroup loops over the whole length of a reduction, unless workgroups
    share it. The config can ask for that in two ways:

    - With `numSplits`, the workgroups write their partial results to a
      `tile.workspace`. The last to reach the `tile.arrive` merges them and runs
      the rest of the kernel.
    - With `splitKFactor`, they add their partial sums to the output atomically.

    Atomic additions need an f32 or i32 output that its store covers entirely.
    Workgroups may also share any other sum that reaches such an output through
    only sums and constant factors. In both cases the argument is marked
    `rock.zero_prefill`, and the client must clear it before each launch.
  }];
  let dependentDialects = ["::pumice::tile::TileDialect"];
}

def TileExpand : Pass<"tile-expand", "::mlir::ModuleOp"> {
  let summary = "Expand tiles into the registers of one thread";
  let description = [{
    Expects layouts on all tiles, offsets on all LDS buffers, and no conversion
    or reduction that crosses waves. Afterwards the kernel is an `llvm.func` of
    `llvm` ops and intrinsics under `scf` control flow. Elements with
    consecutive addresses and the same mask share one vector access. Index
    arithmetic is placed outside every loop that it does not depend on.

    Every register of every tile is emitted, in program order, and accesses and
    multiplications are marked with `thread.work`. The pipeline `tile-to-thread`
    is this pass followed by `thread-remove-dead-code` and
    `thread-schedule-instructions`.
  }];
  let dependentDialects = ["::pumice::thread::ThreadDialect",
                           "::mlir::scf::SCFDialect"];
}

def ThreadToBinary : Pass<"thread-to-binary", "::mlir::ModuleOp"> {
  let summary = "Compile and link the code object, in process";
  let description = [{
    Expects a kernel in the `llvm` dialect alone, as `thread-lower-control-flow`
    leaves it. Runs LLVM's back end, with the workarounds for the chip's errata,
    and replaces the kernel by a `tile.binary` that holds the code object and
    says how to launch it.
  }];
  let dependentDialects = ["::pumice::tile::TileDialect"];
}

#endif // PUMICE_CONVERSION_PASSES_TD
