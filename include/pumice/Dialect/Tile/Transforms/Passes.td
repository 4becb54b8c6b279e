// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_DIALECT_TILE_TRANSFORMS_PASSES_TD
#define PUMICE_DIALECT_TILE_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class TilePass<string name> : Pass<name, "::mlir::func::FuncOp"> {
  let dependentDialects = ["::pumice::tile::TileDialect"];
}

def NarrowRedundantLoads : TilePass<"rock-narrow-redundant-loads"> {
  let summary = "Load once what repeats along a tile dimension";
  let description = [{
    Expects tiles with no layouts yet. A load whose address stays the same along
    a dimension, or along aligned runs of it, becomes a smaller load and a
    `tile.broadcast`:

        load 128x64  ->  load 128x1, broadcast

    Elementwise ops on broadcasts then move above them. A mask that varies only
    along the dropped dimensions moves behind the broadcast, and the load is
    guarded so that it never reads an address that the original did not.
  }];
}

def NarrowArithmetic : TilePass<"tile-narrow-arithmetic"> {
  let summary = "Dequantise in f16 where that gives the same bits";
  let description = [{
    Expects tiles with no layouts yet. The f32 product of two numbers that f16
    holds is exact, so rounding it to f16 equals multiplying in f16, where one
    instruction takes two elements:

        truncf((uitofp(q) - 8) * extf(scale))  ->  (uitofp(q) - 8) * scale

    Such numbers are widened f16, integers of at most 8 bits, and sums and
    differences of a few of those.
  }];
  let dependentDialects = ["::pumice::tile::TileDialect",
                           "::mlir::arith::ArithDialect"];
}

def HoistInvariants : TilePass<"tile-hoist-invariants"> {
  let summary = "Move what does not change out of loops";
  let description = [{
    Hoists loads and gathers from buffers that the kernel never writes, and the
    pure ops that depend on them alone. Constants and masks stay: they cost less
    to make again than to keep in registers.
  }];
}

def AssignLayouts : TilePass<"tile-assign-layouts"> {
  let summary = "Give each load, store and dot the layout that suits it";
  let description = [{
    Expects tiles with no layouts. Accesses are coalesced, a gather along the
    dimensions where its offsets repeat. A dot gets layouts
    that its instruction can work in, arranged so that its result suits the
    store or the dot that follows, and may have its operands swapped for that.
    Other ops follow their first operand, and a `tile.convert_layout` bridges
    each difference.
  }];
}

def RemoveLayoutConversions : TilePass<"tile-remove-layout-conversions"> {
  let summary = "Choose layouts so that little is converted";
  let description = [{
    Expects layouts on all tiles. Those of dots, arguments and unknown ops are
    fixed; they and those of accesses are the candidates for all other tiles.

    - `first` spreads each anchor's layout forward, and prefers a matrix layout,
      then the first to arrive.
    - `negligible` also makes an anchor that moves at most one dword a thread
      lose to one that moves more.
    - `cost` minimises the cost of all conversions, accesses and arithmetic,
      each times its trip count. Accesses may give up their own layouts.

    Under every policy a value is computed again instead of being converted,
    where that is cheaper. The offsets of a gather always are, so that
    `tile-pipeline` can move them to another trip.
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
    Expects layouts. Afterwards each `tile.reduce` is a `tile.partial_reduce`,
    followed, if it spans waves, by a conversion that brings the waves' results
    into registers and by a second one. A sum or a maximum that a loop only
    carries is combined across threads once, after the loop.
  }];
}

def StageThroughLds : TilePass<"tile-stage-through-lds"> {
  let summary = "Turn conversions that need LDS into stores and loads";
  let description = [{
    Expects layouts. A conversion that is impossible or dearer within waves
    becomes a swizzled buffer, a store and a load. A large one that no dot waits
    for is done in rounds that share a smaller buffer. No barriers are placed.
    A branch on a `tile.exceeds` that thus touches LDS is taken always.

    An operand that an asynchronous dot reads from LDS is stored in panels, and
    becomes a `tile.lds_view`. A `tile.await_dots` follows each such dot.
  }];
}

def AssignRoles : TilePass<"tile-assign-roles"> {
  let summary = "Give the fetching of a loop's operands to waves of their own";
  let description = [{
    Applies to a loop at the top of the kernel that has `tile.channel_stages`,
    if some operands of its asynchronous dots go to LDS unchanged. The kernel
    becomes a `tile.roles`. Its producer repeats the loop with only the copies of
    those operands: a `tile.bulk_copy` for a box, and else a `tile.copy`. Each
    dot gets a channel.

    A dot whose result is only carried is then awaited in the next trip, after
    another has started:

        receive(t); dot; await(leaving 1); release(t - 1)

    If the grid is larger than `tile.max_grid`, it shrinks to that, and both
    roles go from tile to tile. The producer then fetches the next while the
    consumers store the last.
  }];
  let dependentDialects = ["::pumice::tile::TileDialect",
                           "::mlir::arith::ArithDialect"];
}

def Pipeline : TilePass<"tile-pipeline"> {
  let summary = "Fetch the operands of later trips while multiplying";
  let description = [{
    Applies to innermost loops that hold a dot and have `tile.stages` of 2 or
    more. While trip t multiplies, the tiles of trip t + 1 go from registers to
    LDS and those of trip t + 2 are loaded. With 3 stages LDS is doubled, which
    saves a barrier. The first fragments of a trip are read at the end of the
    one before. Loads past the last trip are masked, so the loop needs no
    epilogue.

    A gather moves as a load does, with the arithmetic that makes its offsets.
    The loads that this arithmetic starts from run one trip further ahead. All
    of them must take the trip number through their maps.

    With n stages from 4 on, a tile that goes to LDS unchanged and in whole
    vectors gets a `tile.copy`, if the target has one, and n - 2 buffers, up to
    6. Should its pointer turn out to be misaligned, a branch fetches it the slow
    way.

    A tile of scales has only a few bytes of each cache line. With 3 stages or
    more, a trip then loads a quarter of its rows for four trips.

    With `tile.ping_pong`, 3 stages or more and at least two waves, `tile.phase`
    ops part the multiplications of a trip from the rest, and the loop runs under
    a `tile.lag`.
  }];
}

def PlanLds : TilePass<"tile-plan-lds"> {
  let summary = "Give each LDS buffer its offset";
  let description = [{
    Buffers that are never live together share bytes. Sets `tile.lds_bytes`, and
    fails as unsupported if that is more than the target has.
  }];
}

def InsertBarriers : TilePass<"tile-insert-barriers"> {
  let summary = "Order conflicting LDS accesses with barriers";
  let description = [{
    Expects LDS offsets to be final, since buffers may share bytes. Afterwards a
    `tile.barrier` separates any two accesses that may overlap, unless both are
    reads. Different stages of one buffer do not overlap, nor do the trips of a
    store whose map gives each trip elements of its own. Under a `tile.lag` two
    barriers separate them.
  }];
}

def LowerBufferRsrc : TilePass<"tile-lower-buffer-rsrc"> {
  let summary = "Send global memory through AMD buffer descriptors";
  let description = [{
    Gives each load and store a `tile.buffer_rsrc` with the flags in the target
    table; an unknown target is an error. The descriptor starts early enough
    that no part of an offset is negative. For a buffer over 2 GiB it moves with
    the tile, and bounds that hold for the whole tile move onto it too.

    An access keeps its plain pointer if one tile spans over 2 GiB, or if it is
    an atomic that the target has no buffer instruction for. On a target without
    descriptors all do. A gather may read anywhere in its buffer, so it gets a
    descriptor only if the whole buffer is under 2 GiB.
  }];
}

#endif // PUMICE_DIALECT_TILE_TRANSFORMS_PASSES_TD
