// RUN: pumice-opt %s --rock-verify-input --rock-set-options='arch=gfx1100 perf-config=gemm:' \
// RUN:   | FileCheck %s -DCONFIG=gemm:
// RUN: pumice-opt %s --rock-set-options='arch=gfx1100 needs-config=false' \
// RUN:   | FileCheck %s -DCONFIG=attn:
// RUN: not pumice-opt %s --rock-set-options=arch=gfx1100 2>&1 | FileCheck %s --check-prefix=NONE

// CHECK: rock.arch = "gfx1100", rock.perf_config = "[[CONFIG]]"
// NONE: error: the back end was given no perfConfig
func.func @kernel() attributes {rock.arch = "gfx942", rock.perf_config = "attn:"} {
  return
}
