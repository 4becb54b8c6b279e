// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_TUNING_PASSES_TD
#define PUMICE_TUNING_PASSES_TD

include "mlir/Pass/PassBase.td"

def SelectConfig : Pass<"rock-select-config", "::mlir::func::FuncOp"> {
  let summary = "Settle the config that a kernel is tiled with";
  let description = [{
    Expects a `rock` kernel. Without `rock.perf_config`, it takes the config that
    an analytic model ranks first. A given config that does not fit the target's
    LDS or registers is shrunk until it does, with a remark. Whether LDS fits is
    asked of the planner itself, on a copy of the kernel, so the options must be
    those of the passes that follow.
  }];
  let dependentDialects = ["::pumice::tile::TileDialect"];
  let options = [
    Option<"layoutPolicy", "layout-policy", "::pumice::tile::LayoutPolicy",
           "::pumice::tile::LayoutPolicy::Cost", "How layout conflicts are settled",
           "::pumice::tile::getLayoutPolicyValues()">,
    Option<"narrowLoads", "narrow-loads", "bool", "true", "Whether loads are narrowed">,
  ];
}

#endif // PUMICE_TUNING_PASSES_TD
