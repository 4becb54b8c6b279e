// RUN: pumice-opt %s --split-input-file --rock-print-schedule -o /dev/null 2>&1 | FileCheck %s
// RUN: pumice-opt %s --split-input-file --rock-tile | FileCheck %s --check-prefix=TILE

// Seven workgroups would need two trips each, and so do four.
// CHECK-LABEL: config {{.*}}numSplits=7
// CHECK:      grid over b in 2 tiles of 1: 8 workgroups
// CHECK-NEXT:   loop over r in 8 tiles of 128, split over 4 workgroups
// CHECK-NEXT:     reducer max
// CHECK-NEXT:   the last of 4 to arrive merges their states of 4 bytes, 4 at a time
// CHECK-NEXT:   store to argument 1
// CHECK:      workspace: 512 bytes

// TILE-LABEL: func @allowed
// TILE:      %[[STATE:.*]] = scf.for
// TILE:      %[[STATES:.*]] = tile.workspace : memref<8xf32>
// TILE:      tile.store %[[STATE]], %[[STATES]]
// TILE:      %[[LAST:.*]] = tile.arrive
// TILE-NEXT: scf.if %[[LAST]]
// TILE:        %[[STACK:.*]] = tile.load %[[STATES]] {{.*}} -> tensor<4x1xf32>
// TILE:        %[[ALL:.*]] = tile.reduce max %[[STACK]]
// TILE-NEXT:   tile.store %[[ALL]], %arg1
func.func @allowed(%x: memref<2000xf32>, %y: memref<2xf32>) attributes {
    rock.arch = "gfx942", rock.allow_workspace,
    rock.perf_config = "gemm:mPerBlock=1,nPerBlock=128,numSplits=7"} {
  %0 = rock.load %x <(2, 1000) -> d0 * 1000 + d1> : memref<2000xf32> -> tensor<2x1000xf32>
  %1 = rock.reduce max %0 : tensor<2x1000xf32> -> tensor<2x1xf32>
  rock.store %1, %y <(2, 1) -> d0> : tensor<2x1xf32>, memref<2xf32>
  return
}

// -----

// CHECK-LABEL: config {{.*}}numSplits=6
// CHECK:      grid over b in 2 tiles of 1: 2 workgroups
// CHECK-NEXT:   loop over r in 8 tiles of 128{{$}}
// CHECK-NOT:  workspace

// TILE-LABEL: func @not_allowed
// TILE-NOT:   tile.workspace
// TILE:       return
func.func @not_allowed(%x: memref<2000xf32>, %y: memref<2xf32>) attributes {
    rock.arch = "gfx942",
    rock.perf_config = "gemm:mPerBlock=1,nPerBlock=128,numSplits=6"} {
  %0 = rock.load %x <(2, 1000) -> d0 * 1000 + d1> : memref<2000xf32> -> tensor<2x1000xf32>
  %1 = rock.reduce max %0 : tensor<2x1000xf32> -> tensor<2x1xf32>
  rock.store %1, %y <(2, 1) -> d0> : tensor<2x1xf32>, memref<2xf32>
  return
}

// -----

// The loop within a loop of several tiles would run more than once.
// CHECK-LABEL: config {{.*}}numSplits=2
// CHECK:      loop over r0 in 4 tiles of 1, split over 2 workgroups
// CHECK-NEXT:   loop over r1 in 8 tiles of 128{{$}}
// CHECK-NEXT:     reducer sum
// CHECK-NEXT:   reducer max
func.func @nested(%x: memref<4000xf32>, %y: memref<1xf32>) attributes {
    rock.arch = "gfx942", rock.kernel = "mixr",
    rock.perf_config = "gemm:mPerBlock=1,nPerBlock=128,numSplits=2"} {
  %0 = rock.load %x <(4, 1000) -> d0 * 1000 + d1> : memref<4000xf32> -> tensor<4x1000xf32>
  %1 = rock.reduce sum %0 : tensor<4x1000xf32> -> tensor<4x1xf32>
  %2 = rock.reduce max %1 : tensor<4x1xf32> -> tensor<1x1xf32>
  rock.store %2, %y <(1, 1) -> 0> : tensor<1x1xf32>, memref<1xf32>
  return
}
