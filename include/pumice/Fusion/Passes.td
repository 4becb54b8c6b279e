// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Fusion passes
//
// These make one kernel out of separate `rock` ops, for any front end.

#ifndef PUMICE_FUSION_PASSES_TD
#define PUMICE_FUSION_PASSES_TD

include "mlir/Pass/PassBase.td"

class FusionPass<string name> : Pass<name, "::mlir::func::FuncOp"> {
  let dependentDialects = ["::pumice::rock::RockDialect"];
}

def SplitJoinedReductions : FusionPass<"rock-split-joined-reductions"> {
  let summary =
      "Reduce the two pieces of a concatenation separately, if one is sliced off later";
  let description = [{
    Expects a kernel before fusion. Applies to a reduction along the axis of a
    concatenation, if a value that is computed from its result is later sliced
    back to one of the pieces. Each piece is then reduced separately, and the
    two results are combined.

    This is for attention sinks. A sink is often appended to the scores before
    the softmax and sliced off after it, so the softmax reduces one more element
    than the dot that follows. Once the sink is reduced separately, the softmax
    and the dot have the same length and can share a loop.
  }];
}

def Fuse : FusionPass<"rock-fuse"> {
  let summary =
      "Fold views into index maps, and give all ops one list of dimensions";
  let description = [{
    Expects a kernel in which each op has coordinates of its own. Afterwards it
    has no `rock.view`, `rock.reshape` or `rock.take`, as those have become part
    of its loads, gathers and stores. Connected ops share one list of
    dimensions, which is that of the last contraction where possible.

    A value that is used through several different views is computed once for
    each. If that repeats a contraction, a remark says so. Results that cannot
    share dimensions, such as row maxima and column maxima, are computed by
    separate ops.

    No arrangement of ops is refused. The pass fails, as unsupported, only if
    the kernel grows past a size limit.
  }];
}

def FoldSoftmax : FusionPass<"rock-fold-softmax"> {
  let summary =
      "Merge a softmax and the contraction after it into one attention op";
  let description = [{
    Expects a fused kernel. Looks for a contraction with an operand of the form
    `f * exp(s - max(s))`, where the maximum is over the contracted dimensions,
    and the factor `f` is bounded and the same along each row. The contraction
    becomes a `rock.attention`, which needs only one pass over the scores.

    If `f` is not just the softmax's own `1 / sum`, the result is scaled
    afterwards. With a sink `t`, for instance, `f` is `1 / (sum + t)`, and the
    result is multiplied by `sum / (sum + t)`. Other uses of the maximum and the
    sum take them from the new op.

    Any other softmax stays as it is written, except that a row of -inf gives
    zeros.
  }];
}

def MaskPages : FusionPass<"rock-mask-pages"> {
  let summary = "Do not read pages whose elements a mask drops";
  let description = [{
    Expects a fused kernel. A page past a kv-cache's length may have any
    address. A `rock.attention` skips such pages by itself, but its scores may
    be computed a second time, as for a log-sum-exp that cannot share its loops.

    The pass follows each other `rock.gather` of addresses through single uses,
    to a `select` that drops some of its results. If the condition changes only
    along dimensions of the gather, the addresses become negative where it
    drops them, and nothing is read there.
  }];
}

#endif // PUMICE_FUSION_PASSES_TD
