// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Passes on tiles
//
// These work on the program of one workgroup. They choose layouts, stage tiles
// through LDS, pipeline loops and place barriers.

#ifndef PUMICE_DIALECT_TILE_TRANSFORMS_PASSES_TD
#define PUMICE_DIALECT_TILE_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class TilePass<string name> : Pass<name, "::mlir::func::FuncOp"> {
  let dependentDialects = ["::pumice::tile::TileDialect"];
}

def NarrowRedundantLoads : TilePass<"rock-narrow-redundant-loads"> {
  let summary = "Load a value once if it repeats along a tile dimension";
  let description = [{
    Expects tiles with no layouts yet. If a load's address stays the same along
    a dimension, or within aligned groups along it, the load becomes a smaller
    one followed by a `tile.broadcast`. Elementwise ops on broadcasts then move
    above them, and so work on fewer elements.

    A mask that varies only along the dropped dimensions is applied after the
    broadcast. The smaller load is guarded, so that it never reads an address
    that the original did not.
  }];
}

def NarrowArithmetic : TilePass<"tile-narrow-arithmetic"> {
  let summary = "Dequantise in f16 where that gives the same bits";
  let description = [{
    Expects tiles with no layouts yet. Replaces an f32 product that is rounded
    to f16 by an f16 product, if f16 can hold both factors exactly. The f32
    product of such factors is exact, so the result is the same, and one f16
    instruction handles two elements.

    The factors may be values that were widened from f16, integers of at most 8
    bits, and sums and differences of a few such integers.
  }];
  let dependentDialects = ["::pumice::tile::TileDialect",
                           "::mlir::arith::ArithDialect"];
}

def HoistInvariants : TilePass<"tile-hoist-invariants"> {
  let summary = "Move loop-invariant loads and arithmetic out of loops";
  let description = [{
    Hoists loop-invariant loads and gathers from buffers that the kernel never
    writes, and loop-invariant pure ops. Constants and masks stay in the loop,
    because computing them again costs less than keeping them in registers.
  }];
}

def AssignLayouts : TilePass<"tile-assign-layouts"> {
  let summary = "Give each load, store and dot the layout that suits it";
  let description = [{
    Expects tiles with no layouts, and gives one to each. A load or a store gets
    a coalesced layout. A gather is coalesced along the dimensions where its
    offsets repeat. A dot gets layouts that its matrix instruction accepts,
    chosen so that its result suits the store or the dot that follows; its
    operands may be swapped for that.

    Other ops take the layout of their first operand. A `tile.convert_layout` is
    inserted wherever two layouts disagree, and `tile-remove-layout-conversions`
    then removes those that it can.
  }];
}

def RemoveLayoutConversions : TilePass<"tile-remove-layout-conversions"> {
  let summary = "Choose layouts that need few conversions";
  let description = [{
    Expects layouts on all tiles. The layouts of dots, arguments and unknown ops
    are fixed. Those ops, with loads and stores, are the *anchors*, and their
    layouts are the candidates for all other tiles. The policy says how to
    choose:

    - `first` propagates each anchor's layout forward. In a conflict a matrix
      layout wins, and otherwise the one that arrived first.
    - `negligible` is like `first`, but an anchor that moves at most one dword
      for each thread loses to one that moves more.
    - `cost`, the default, minimises the total cost of conversions, accesses and
      arithmetic, each weighted by how often its loops run. A load or a store
      may give up its own layout.

    Under every policy, a value is computed again in the other layout if that is
    cheaper than converting it. The offsets of a gather are always computed
    again, so that `tile-pipeline` can move them to another iteration.
  }];
  let options = [
    Option<"policy", "policy", "::pumice::tile::LayoutPolicy",
           "::pumice::tile::LayoutPolicy::Cost", "How conflicts are settled",
           "::pumice::tile::getLayoutPolicyValues()">,
  ];
}

def LowerReductions : TilePass<"tile-lower-reductions"> {
  let summary = "Split reductions into steps within and across waves";
  let description = [{
    Expects layouts. Replaces each `tile.reduce` by a `tile.partial_reduce`,
    which reduces within each wave. If the reduction spans waves, a layout
    conversion then gives each thread the results of all those waves, and a
    second `tile.partial_reduce` combines them.

    If a loop accumulates a sum or a maximum and does not otherwise use it, each
    thread accumulates its own part. The parts are combined once, after the
    loop.
  }];
}

def StageThroughLds : TilePass<"tile-stage-through-lds"> {
  let summary = "Turn conversions that need LDS into stores and loads";
  let description = [{
    Expects layouts. A layout conversion that cannot be done within each wave,
    or that is cheaper through LDS, becomes a swizzled buffer, a store and a
    load. A large conversion that does not feed a dot is done in several rounds,
    which share a smaller buffer. Barriers are left to `tile-insert-barriers`.

    Waves may disagree on a `tile.exceeds`. If a branch on one now needs LDS, or
    data from another wave, it is made unconditional.

    An operand that an asynchronous dot reads straight from LDS is stored in the
    arrangement that the instruction needs, and becomes a `tile.lds_view`. A
    `tile.await_dots` is inserted after each such dot.
  }];
}

def AssignRoles : TilePass<"tile-assign-roles"> {
  let summary =
      "Give the fetching of a loop's operands to dedicated producer waves";
  let description = [{
    This is wave specialisation, for targets that have it; so far that is
    `sm_90a`. It applies to a loop directly in the kernel's body with
    `tile.channel_stages` of 2 or more, if an operand of an asynchronous dot in
    it is loaded and then stored to LDS unchanged.

    The kernel's body becomes a `tile.roles`. The producer gets a copy of the
    loop that only fetches those operands. It uses a `tile.bulk_copy` for a
    rectangular part of a strided array, and a `tile.copy` otherwise. The
    consumer keeps the rest of the kernel. Each dot receives its operands
    through a *channel*, which is a ring of LDS buffers with a "full" and a
    "free" signal for each.

    If a dot's result is only passed to the next iteration, the consumer waits
    for it there, after it has started another dot. The buffer is then released
    one iteration later too.

    If the grid is larger than `tile.max_grid`, it shrinks to that size, and
    each workgroup loops over several output tiles. The producer then fetches
    for the next tile while the consumer stores the previous one.
  }];
  let dependentDialects = ["::pumice::tile::TileDialect",
                           "::mlir::arith::ArithDialect"];
}

def Pipeline : TilePass<"tile-pipeline"> {
  let summary = "Fetch the operands of later iterations while multiplying";
  let description = [{
    Applies to innermost loops that hold a dot and have `tile.stages` of 2 or
    more. Loads past the last iteration are masked, so the loop needs no
    epilogue.

    - With 2 stages, while iteration i multiplies, the tiles of iteration i + 1
      move from registers to LDS, and those of iteration i + 2 are loaded.
    - With 3 stages, each LDS buffer is doubled, which saves a barrier.
    - With n stages, from 4 on, a tile that goes to LDS unchanged and in whole
      vectors uses a `tile.copy` if the target has one. That bypasses the
      registers, and gets n - 2 buffers, but at most 6. If the pointer turns out
      to be misaligned at run time, a branch fetches the tile through registers
      instead.

    The first LDS reads of an iteration move to the end of the previous one.

    A gather moves as a load does, together with the arithmetic that computes
    its offsets. The loads that feed this arithmetic run one more iteration
    ahead. They may depend on the induction variable only through their index
    maps.

    A tile of a dot's scales uses only a few bytes of each cache line. So with 3
    stages or more, each iteration loads a quarter of the rows, with enough of
    each for four iterations.

    With `tile.ping_pong`, 3 stages or more and at least two waves, half of the
    waves multiply while the other half do the rest of an iteration's work.
    `tile.phase` ops separate the two kinds of work, and a `tile.lag` puts one
    half a phase behind. Such a loop uses no `tile.copy`.
  }];
}

def PlanLds : TilePass<"tile-plan-lds"> {
  let summary = "Give each LDS buffer its offset";
  let description = [{
    Buffers that are never live at the same time may share bytes. Sets
    `tile.lds_bytes` to the total, and fails as unsupported if that is more than
    the target has.
  }];
}

def InsertBarriers : TilePass<"tile-insert-barriers"> {
  let summary = "Order conflicting LDS accesses with barriers";
  let description = [{
    Expects LDS offsets to be final, since buffers may share bytes. Afterwards a
    `tile.barrier` separates any two accesses that may overlap, unless both are
    reads. A `tile.copy` counts as a write both where it starts and where it is
    awaited.

    Different stages of one buffer do not overlap. Nor do the iterations of a
    store whose index map gives each iteration different elements. After a
    `tile.lag`, half of the waves are one barrier behind, so conflicting
    accesses are separated by two barriers.
  }];
}

def LowerBufferRsrc : TilePass<"tile-lower-buffer-rsrc"> {
  let summary = "Access global memory through AMD buffer descriptors";
  let description = [{
    Gives each load and store a `tile.buffer_rsrc`, with the flags from the
    target table; an unknown target is an error. The hardware then checks the
    range, so a masked lane needs no branch.

    The hardware takes no negative offsets, so the descriptor starts early
    enough that no term of an offset is negative. For a buffer over 2 GiB, the
    descriptor's base moves with the tile, and a mask that is the same for the
    whole tile moves to the descriptor.

    An access keeps its plain pointer if the target has no descriptors, if one
    tile spans over 2 GiB, or if it is an atomic that the target has no buffer
    instruction for. A gather may read anywhere in its buffer, so it gets a
    descriptor only if the whole buffer is under 2 GiB.
  }];
}

#endif // PUMICE_DIALECT_TILE_TRANSFORMS_PASSES_TD
