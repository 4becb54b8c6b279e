// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_CONVERSION_PASSES_TD
#define PUMICE_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ImportMIGraphX : Pass<"migraphx-import", "::mlir::ModuleOp"> {
  let summary = "Write each migraphx op in rock, arith and math ops";
  let description = [{
    Expects one function of `migraphx` ops. Afterwards it takes flat buffers,
    the arguments and then the results. Nothing is fused yet. The pipeline
    `migraphx-to-rock` is this pass followed by those of fusion.

    Floats narrower than f32 are computed in f32. They are rounded where a
    `convert` says so, where they enter a contraction or memory, and before an
    op such as `floor` or `greater` that could magnify the difference.

    Refuses as unsupported: unknown ops, dynamic shapes, f64, results whose
    elements overlap, and what is past a limit on size.
  }];
  let dependentDialects = ["::pumice::rock::RockDialect"];
}

def RockTile : Pass<"rock-tile", "::mlir::func::FuncOp"> {
  let summary = "Turn a rock kernel into the program of one workgroup";
  let description = [{
    Expects a fused kernel with a `rock.perf_config`, and emits the schedule that
    comes of the two: its grid, its loops and their reducers. Afterwards the
    function holds `tile` ops with no layouts yet. Where the schedule computes a
    reduction more than once, a remark says so.

    Under `numSplits`, workgroups share the longest reduction. Their states meet
    in a `tile.workspace`, and the last to `tile.arrive` runs the rest. Otherwise
    a sum that ends in a packed f32 or i32 output may be shared by workgroups
    that add atomically; that argument is marked `rock.zero_prefill`. For any
    other reduction one workgroup loops over the whole reduced extent.
    Attention skips the key tiles that its masks rule out.
  }];
  let dependentDialects = ["::pumice::tile::TileDialect"];
}

def TileExpand : Pass<"tile-expand", "::mlir::ModuleOp"> {
  let summary = "Expand tiles into the registers of one thread";
  let description = [{
    Expects layouts on all tiles, no conversion or reduction across waves, and
    offsets on all LDS buffers. Afterwards the kernel is an `llvm.func` of
    `llvm` ops and intrinsics under `scf` control flow. Registers with consecutive
    addresses and the same validity share one access, and index arithmetic
    stands outside every loop that it does not depend on.

    Tiles are expanded whole and in order, with the attributes of the `thread`
    dialect. The pipeline `tile-to-thread` is this pass, then
    `thread-remove-dead-code` and `thread-schedule-instructions`.
  }];
  let dependentDialects = ["::pumice::thread::ThreadDialect",
                           "::mlir::scf::SCFDialect"];
}

def ThreadToBinary : Pass<"thread-to-binary", "::mlir::ModuleOp"> {
  let summary = "Compile and link the code object, in process";
  let description = [{
    Expects the kernel in the `llvm` dialect alone, and replaces it
    by a `tile.binary`.
  }];
  let dependentDialects = ["::pumice::tile::TileDialect"];
}

#endif // PUMICE_CONVERSION_PASSES_TD
