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

// -----

// A chain gives up keys, as less depth would nest a loop in its sweep.
// CHECK-LABEL: func @chain_keeps_its_depth
// CHECK-SAME:  "attn:mPerBlockG0=128,nPerBlockG0={{32|64}},{{.*}}kPerBlock=128,
!t = !migraphx.shaped<1024x128xf16, 128x1>
!u = !migraphx.shaped<128x1024xf16, 1x128>
!s = !migraphx.shaped<1024x1024xf16, 1024x1>
// expected-remark @below {{the config does not fit gfx942, so it was shrunk}}
func.func @chain_keeps_its_depth(%q: !t, %k: !u, %v: !t) -> !t attributes {rock.arch = "gfx942",
    rock.perf_config = "attn:mPerBlockG0=128,nPerBlockG0=256,kPerBlock=128,numStages=2"} {
  %0 = migraphx.dot %q, %k : !t, !u -> !s
  %1 = migraphx.softmax %0 {axis = 1 : i64} : !s -> !s
  %2 = migraphx.dot %1, %v : !s, !t -> !t
  return %2 : !t
}

// -----

// Each wave loads its own rows of the left operand as fragments. So these tiles
// fit in two buffers, although both operands would not.
// CHECK-LABEL: func @operand_skips_lds
// CHECK-SAME:  "gemm:mPerBlock=128,nPerBlock=32,kPerBlock=128,{{.*}}numStages=3
!a = !migraphx.shaped<512x512xf16, 512x1>
!b = !migraphx.shaped<512x512xf16, 1x512>
func.func @operand_skips_lds(%a: !a, %b: !b) -> !a attributes {rock.arch = "gfx942",
    rock.perf_config = "gemm:mPerBlock=128,nPerBlock=32,kPerBlock=128,numStages=3"} {
  %0 = migraphx.dot %a, %b : !a, !b -> !a
  return %0 : !a
}
