// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef PUMICE_DRIVER_PASSES_TD
#define PUMICE_DRIVER_PASSES_TD

include "mlir/Pass/PassBase.td"

def TryConfigs : Pass<"rock-try-configs"> {
  let summary = "Run passes on a kernel, with the first config under which they work";
  let description = [{
    Expects fused `rock` kernels, and runs on them or on their module. Without
    `rock.perf_config` it starts from the config that ranks first. A given one is
    mapped to the nearest that should work, with a remark: it takes the kernel's
    family, loses a split-K factor that the kernel cannot use, and shrinks until
    its schedule fits LDS and the registers.

    Then `passes` run on a copy of the kernel, and `trial` on a copy of what they
    leave. If LDS overflows after all, a smaller config is tried. So is a leaner
    one if the config that ranks first ends in a code object that uses scratch.
    What `passes` made of the last copy replaces the kernel.

    The pipelines `rock-select-config` and `rock-kernel-pipeline` are this pass.
    `--dump-pass-pipeline` shows their lists.
  }];
  let options = [
    ListOption<"passes", "passes", "::mlir::OpPassManager",
               "The pipelines, on a module, whose result is kept">,
    ListOption<"trial", "trial", "::mlir::OpPassManager",
               "Further pipelines, which only judge the config">,
    Option<"allowScratch", "allow-scratch", "bool", "false",
           "Whether the first choice may spill">,
  ];
}

def PrintSchedule : Pass<"rock-print-schedule", "::mlir::ModuleOp"> {
  let summary = "Print the schedule of each kernel";
  let description = [{
    Expects fused `rock` kernels with a `rock.perf_config`, and changes nothing.
    Writes to standard error what `pumice compile --emit schedule` does.
  }];
}

def VerifyInput : Pass<"rock-verify-input", "::mlir::ModuleOp"> {
  let summary = "Verify a module that a client has built";
  let description = [{
    A pass manager verifies only what its passes leave, and MIGraphX builds its
    ops by name, unchecked. So each pipeline of the C API starts here.
  }];
}

def ForbidWorkspace : Pass<"rock-forbid-workspace", "::mlir::ModuleOp"> {
  let summary = "Keep kernels from owning memory, so that their launches may overlap";
  let description = [{
    Sets `rock.allow_workspace = false` on each function, whatever it said before.
    Fails on a module that is past `rock` and has a workspace already.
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

#endif // PUMICE_DRIVER_PASSES_TD
