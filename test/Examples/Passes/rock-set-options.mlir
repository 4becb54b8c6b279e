// RUN: pumice-opt %s --rock-set-options="arch=gfx942 perf-config=gemm:mPerBlock=64" | %compare

// The options become attributes of the function.

func.func @kernel() {
  return
}

// After:
// func.func @kernel() attributes {rock.arch = "gfx942", rock.perf_config = "gemm:mPerBlock=64"} {
//   return
// }
