// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_TUNING_PASSES_TD
#define PUMICE_TUNING_PASSES_TD

include "mlir/Pass/PassBase.td"

def SelectConfig : Pass<"rock-select-config", "::mlir::func::FuncOp"> {
  let summary = "Settle the config that a kernel is tiled with";
  let description = [{
    Expects a `rock` kernel. Without `rock.perf_config`, it takes the config that
    an analytic model ranks first. A given config is mapped to the nearest one
    that works, with a remark: it takes the kernel's family, loses a split-K
    factor that the kernel cannot use, and shrinks until it fits the target's LDS
    and registers. Whether LDS fits is asked of the planner itself, after tiling
    a copy of the kernel, so the options must be those of the passes that follow.
  }];
  let dependentDialects = ["::pumice::tile::TileDialect"];
  let options = [
    Option<"layoutPolicy", "layout-policy", "::pumice::tile::LayoutPolicy",
           "::pumice::tile::LayoutPolicy::Cost", "How layout conflicts are settled",
           "::pumice::tile::getLayoutPolicyValues()">,
    Option<"narrowLoads", "narrow-loads", "bool", "true", "Whether loads are narrowed">,
    Option<"keepTiles", "keep-tiles", "bool", "false",
           "Whether the tiled copy replaces the kernel, which saves tiling it again">,
  ];
}

def VerifyInput : Pass<"rock-verify-input", "::mlir::ModuleOp"> {
  let summary = "Verify a module that a client has built";
  let description = [{
    A pass manager verifies only what its passes leave, and MIGraphX builds its
    ops by name, unchecked. So each pipeline of the C API starts here.
  }];
}

def SetOptions : Pass<"rock-set-options", "::mlir::ModuleOp"> {
  let summary = "Give a kernel the target and config that a client asks for";
  let description = [{
    Sets `rock.arch` and `rock.perf_config` on the module's one function. Fails
    on options that are missing or malformed, because MIGraphX runs the back end
    even when it was told that they are.
  }];
  let options = [
    Option<"arch", "arch", "std::string", "", "The target">,
    Option<"perfConfig", "perf-config", "std::string", "", "The config">,
    Option<"needsConfig", "needs-config", "bool", "true",
           "Whether an empty config is an error; otherwise the kernel keeps its own">,
    Option<"optLevel", "opt-level", "int", "3", "From 0 to 3; all give the same code">,
  ];
}

#endif // PUMICE_TUNING_PASSES_TD
