// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_FUSION_PASSES_TD
#define PUMICE_FUSION_PASSES_TD

include "mlir/Pass/PassBase.td"

class FusionPass<string name> : Pass<name, "::mlir::func::FuncOp"> {
  let dependentDialects = ["::pumice::rock::RockDialect"];
}

def SplitJoinedReductions : FusionPass<"rock-split-joined-reductions"> {
  let summary = "Reduce the pieces of a concatenation apart, if one is sliced off";
  let description = [{
    Expects a kernel before fusion. A softmax over the scores and a sink, whose
    result then loses the sink again, is reduced over one more element than the
    dot after it. With the pieces reduced apart, the scores' reductions and the
    dot can share a dimension:

        reduce(concat(a, b))  ->  combine(reduce(a), reduce(b))
  }];
}

def Fuse : FusionPass<"rock-fuse"> {
  let summary = "Fold views into index maps, and give all ops one list of dimensions";
  let description = [{
    Expects a kernel in which each op has coordinates of its own. Afterwards it
    has no `rock.view`, `rock.reshape` or `rock.take`, and connected ops share
    their dimensions, which are those of the last contraction where possible.

    A value is computed once for each view that it is needed through. Where that
    repeats a contraction, a remark says so. Results that cannot share
    dimensions, such as row maxima and column maxima, get ops of their own.

    Fails as unsupported only past a limit on size.
  }];
}

def FoldSoftmax : FusionPass<"rock-fold-softmax"> {
  let summary = "Make a softmax and the contraction after it one sweep";
  let description = [{
    Expects a fused kernel. An operand of a contraction that is a bounded
    multiple of `exp(s - max(s))`, with the maximum over the contracted
    dimensions, makes it a `rock.attention`. The factor is applied afterwards:

        contract(exp(s - max) / (sum + t), v)
          ->  attention(s, v) * sum / (sum + t)

    Other uses of the maximum and the sum take them from that op. Any other
    softmax stays as it is written, except that a row of -inf gives zeros.
  }];
}

#endif // PUMICE_FUSION_PASSES_TD
