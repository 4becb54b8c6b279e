// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Driver passes
//
// These check a client's module, apply its options, and choose a config.

#ifndef PUMICE_DRIVER_PASSES_TD
#define PUMICE_DRIVER_PASSES_TD

include "mlir/Pass/PassBase.td"

def TryConfigs : Pass<"rock-try-configs"> {
  let summary =
      "Choose a config that works for a kernel, and run passes with it";
  let description = [{
    Expects fused `rock` kernels, and runs on them or on their module. A kernel
    without a `rock.perf_config` starts from the config that the cost model
    ranks first. A given config is adjusted if it has to be, with a remark: one
    for another kind of kernel is translated, a split that the kernel cannot use
    is dropped, and tiles shrink until the estimates of LDS and registers fit
    the chip.

    Estimates can be wrong, so the pass then runs `passes` on a copy of the
    kernel, and `trial` on a copy of that result. If LDS overflows, it tries a
    smaller config. If the first-ranked config spills to scratch, it tries one
    that needs fewer registers. The result of `passes` under the final config
    replaces the kernel.

    The pipelines `rock-select-config` and `rock-kernel-pipeline` are this pass
    with different lists, which `--dump-pass-pipeline` shows.
  }];
  let options = [
    ListOption<"passes", "passes", "::mlir::OpPassManager",
               "The pipelines, on a module, whose result is kept">,
    ListOption<"trial", "trial", "::mlir::OpPassManager",
               "Further pipelines, run only to see whether the config works">,
    Option<"allowScratch", "allow-scratch", "bool", "false",
           "Whether the first-ranked config may spill to scratch">,
  ];
}

def PrintSchedule : Pass<"rock-print-schedule", "::mlir::ModuleOp"> {
  let summary = "Print the schedule of each kernel";
  let description = [{
    Expects fused `rock` kernels with a `rock.perf_config`, and changes nothing.
    Prints each kernel's grid, loops and estimates to standard error, as
    `pumice compile --emit schedule` shows them.
  }];
}

def VerifyInput : Pass<"rock-verify-input", "::mlir::ModuleOp"> {
  let summary = "Verify a module that a client has built";
  let description = [{
    Runs MLIR's verifier, and changes nothing. MIGraphX builds its ops through
    the C API without verifying them, and a pass manager verifies only the
    output of each pass. So each pipeline of the C API starts with this pass.
  }];
}

def ForbidWorkspace : Pass<"rock-forbid-workspace", "::mlir::ModuleOp"> {
  let summary =
      "Keep kernels from owning memory, so that their launches may overlap";
  let description = [{
    Sets `rock.allow_workspace = false` on each function, whatever its value
    was. A workspace is global memory in the code object, which overlapping
    launches would share. Fails on a module that has already been tiled with
    one.
  }];
}

def SetOptions : Pass<"rock-set-options", "::mlir::ModuleOp"> {
  let summary = "Give a kernel the target and config that a client asks for";
  let description = [{
    Sets `rock.arch` and `rock.perf_config` on the module's one function. Fails
    if an option is missing or malformed. The C API has already reported that
    when it built the pipeline, but MIGraphX runs the pipeline anyway.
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
