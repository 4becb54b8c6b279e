// DEFINE: %{opt} = pumice-opt %s --rock-narrow-redundant-loads --tile-assign-layouts \
// DEFINE:   --tile-remove-layout-conversions=policy=first --mlir-print-op-on-diagnostic=false -o /dev/null
// RUN: %{opt} --remarks-filter='narrowing|layout-.*' 2>&1 | FileCheck %s

// Unless someone asks, the passes say nothing.
// RUN: %{opt} 2>&1 | count 0

!buffer = memref<8192xf32>
!tile = tensor<128x64xf32>

func.func @transpose(%in: !buffer, %out: !buffer) attributes {rock.arch = "gfx1100", tile.waves = 4} {
  // CHECK: :[[#@LINE+1]]:{{.*}} remark: {{.*}}128x64xf32 repeats its elements, so it is loaded as 128xf32, and masked afterwards
  %0 = tile.load %in <(128, 64) -> d0 where d1 in [0, 9]> : !buffer -> !tile
  // CHECK: :[[#@LINE+1]]:{{.*}} remark: {{.*}}128x64xf32 repeats its elements, but its mask keeps it whole
  %1 = tile.load %in <(128, 64) -> d0 where d0 + d1 in [0, 9]> : !buffer -> !tile
  %2 = tile.load %out <(128, 64) -> d0 * 64 + d1> : !buffer -> !tile
  %3 = arith.addf %0, %2 : !tile
  // CHECK-DAG: remark: {{.*}}could take any of {{.*}} layouts; the choice costs {{[0-9]+}} issue slots
  // CHECK-DAG: remark: {{.*}}{{[2-9]}} ops took the layout of 128xf32 from a load
  // CHECK-DAG: remark: {{.*}}1 op took the layout of 128x64xf32 from a load
  // CHECK-DAG: remark: {{.*}}128x64xf32 is rearranged through LDS for elementwise ops
  tile.store %3, %out <(128, 64) -> d0 + d1 * 128> : !tile, !buffer
  return
}
