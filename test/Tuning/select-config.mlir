// RUN: pumice-opt %s --split-input-file --verify-diagnostics --rock-highlevel-pipeline \
// RUN:   --rock-select-config | FileCheck %s
// RUN: pumice-opt %s --split-input-file --verify-diagnostics --rock-highlevel-pipeline \
// RUN:   --rock-select-config=keep-tiles | FileCheck %s --check-prefix=TILES

// A config that fits stays as it is, and the trial leaves no trace.
// CHECK-LABEL: func @fits
// CHECK-SAME:  "gemm:mPerBlock=64,nPerBlock=32,kPerBlock=128,
// CHECK-NOT:   tile.
// CHECK:       rock.contract
// TILES-LABEL: func @fits
// TILES-SAME:  tile.grid = 32
// TILES-NOT:   rock.contract
// TILES:       tile.dot
!t = !migraphx.shaped<256x256xf16, 256x1>
func.func @fits(%a: !t) -> !t attributes {rock.arch = "gfx942",
    rock.perf_config = "gemm:mPerBlock=64,nPerBlock=32,kPerBlock=128"} {
  %0 = migraphx.dot %a, %a : !t, !t -> !t
  return %0 : !t
}

// -----

// One stage of these tiles fits, so it takes the planner to see that two do not.
// CHECK-LABEL: func @second_buffer
// CHECK-SAME:  "gemm:mPerBlock=128,nPerBlock=128,kPerBlock=128,{{.*}}numStages=2
!t = !migraphx.shaped<512x512xf16, 512x1>
// expected-remark @below {{the config does not fit gfx942, so it was shrunk}}
func.func @second_buffer(%a: !t) -> !t attributes {rock.arch = "gfx942",
    rock.perf_config = "gemm:mPerBlock=128,nPerBlock=128,kPerBlock=128,numWaves=8,numStages=3"} {
  %0 = migraphx.dot %a, %a : !t, !t -> !t
  return %0 : !t
}
