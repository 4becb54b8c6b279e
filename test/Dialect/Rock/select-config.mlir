// DEFINE: %{select} = pumice-opt --rock-select-config --mlir-print-op-on-diagnostic=false
// DEFINE: %{plan} = pumice compile - --emit tile

// With no config, one is chosen.
// RUN: sed 's/CONFIG//' %s | %{select} 2>&1 | FileCheck %s --check-prefix=CHOSEN --implicit-check-not=remark
// CHOSEN: rock.perf_config = "gemm:mPerBlock={{[0-9]+}},

// One that fits is kept, and completed.
// RUN: sed 's/CONFIG/gemm:mPerBlock=64,nPerBlock=32,kPerBlock=32/' %s | %{select} 2>&1 | FileCheck %s --check-prefix=KEPT --implicit-check-not=remark
// KEPT: rock.perf_config = "gemm:mPerBlock=64,nPerBlock=32,kPerBlock=32,numWaves=4,

// These operands would take 512 KiB of LDS. What is left of the config fits.
// DEFINE: %{huge} = sed 's/CONFIG/gemm:mPerBlock=256,nPerBlock=256,kPerBlock=256,numStages=3/' %s
// RUN: %{huge} | %{select} 2>&1 | FileCheck %s --check-prefix=SHRUNK
// RUN: %{huge} | %{plan} 2>&1 | FileCheck %s --check-prefix=SHRUNK
// SHRUNK: remark: the config does not fit gfx942, so it was shrunk to [[NEW:gemm:.*]]
// SHRUNK: rock.perf_config = "[[NEW]]"

// RUN: sed 's/CONFIG/gemm:rows=64/' %s | %exits 1 %{select} 2>&1 | FileCheck %s --check-prefix=MALFORMED
// MALFORMED: error: malformed perf config 'gemm:rows=64': 'rows' is not a key

!a = tensor<1024x1x1024xf16>
!b = tensor<1x1024x1024xf16>
!c = tensor<1024x1024x1xf32>

func.func @gemm(%a: memref<1048576xf16>, %b: memref<1048576xf16>, %c: memref<1048576xf32>) attributes {
    rock.arch = "gfx942", rock.perf_config = "CONFIG"} {
  %0 = rock.load %a <(1024, 1, 1024) -> d0 * 1024 + d2> : memref<1048576xf16> -> !a
  %1 = rock.load %b <(1, 1024, 1024) -> d1 * 1024 + d2> : memref<1048576xf16> -> !b
  %2 = rock.contract %0, %1 : !a, !b -> !c
  rock.store %2, %c <(1024, 1024, 1) -> d0 * 1024 + d1> packed : !c, memref<1048576xf32>
  return
}
