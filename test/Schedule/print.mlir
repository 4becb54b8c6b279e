// RUN: pumice-opt %s --split-input-file --rock-print-schedule -o /dev/null 2>&1 | FileCheck %s

// A row that is one tile stays in registers, so nothing is folded.
// CHECK-LABEL: config gemm:mPerBlock=2,nPerBlock=1024
// CHECK:      grid over b in 4 tiles of 2: 4 workgroups of 4 waves
// CHECK-NEXT:   loop over r in 1 tile of 1024
// CHECK-NEXT:     loop over r in 1 tile of 1024
// CHECK-NEXT:       reducer max (line [[@LINE+8]])
// CHECK-NEXT:     reducer sum
// CHECK-NEXT:   store to argument 1
// CHECK-NEXT: estimated:
!all = tensor<8x1000xf32>
func.func @short_rows(%x: memref<8000xf32>, %y: memref<8xf32>)
    attributes {rock.arch = "gfx942", rock.perf_config = "gemm:mPerBlock=2,nPerBlock=1024"} {
  %0 = rock.load %x <(8, 1000) -> d0 * 1000 + d1> : memref<8000xf32> -> !all
  %1 = rock.reduce max %0 : !all -> tensor<8x1xf32>
  %2 = rock.broadcast %1 : tensor<8x1xf32> -> !all
  %3 = arith.subf %0, %2 : !all
  %4 = math.exp %3 : !all
  %5 = rock.reduce sum %4 : !all -> tensor<8x1xf32>
  rock.store %5, %y <(8, 1) -> d0> : tensor<8x1xf32>, memref<8xf32>
  return
}

// -----

// In a longer one, the sum of exponentials shares the maximum's sweep.
// CHECK-LABEL: config gemm:mPerBlock=2,nPerBlock=256
// CHECK:      grid over b
// CHECK-NEXT:   loop over r in 4 tiles of 256
// CHECK-NEXT:     reducer max
// CHECK-NEXT:     reducer exp-sum
// CHECK-NEXT:   store to argument 1
!all = tensor<8x1000xf32>
func.func @long_rows(%x: memref<8000xf32>, %y: memref<8xf32>)
    attributes {rock.arch = "gfx942", rock.perf_config = "gemm:mPerBlock=2,nPerBlock=256"} {
  %0 = rock.load %x <(8, 1000) -> d0 * 1000 + d1> : memref<8000xf32> -> !all
  %1 = rock.reduce max %0 : !all -> tensor<8x1xf32>
  %2 = rock.broadcast %1 : tensor<8x1xf32> -> !all
  %3 = arith.subf %0, %2 : !all
  %4 = math.exp %3 : !all
  %5 = rock.reduce sum %4 : !all -> tensor<8x1xf32>
  rock.store %5, %y <(8, 1) -> d0> : tensor<8x1xf32>, memref<8xf32>
  return
}

// -----

// Deviations from a maximum are no moments, so they take a second sweep.
// CHECK-LABEL: config gemm:mPerBlock=2,nPerBlock=128
// CHECK:      grid over b
// CHECK-NEXT:   loop over r in 8 tiles of 128
// CHECK-NEXT:     reducer max
// CHECK-NEXT:   loop over r in 8 tiles of 128
// CHECK-NEXT:     reducer sum
// CHECK-NEXT:   store to argument 1
!all = tensor<8x1000xf32>
func.func @no_fold(%x: memref<8000xf32>, %y: memref<8xf32>)
    attributes {rock.arch = "gfx942", rock.perf_config = "gemm:mPerBlock=2,nPerBlock=128"} {
  %0 = rock.load %x <(8, 1000) -> d0 * 1000 + d1> : memref<8000xf32> -> !all
  %1 = rock.reduce max %0 : !all -> tensor<8x1xf32>
  %2 = rock.broadcast %1 : tensor<8x1xf32> -> !all
  %3 = arith.subf %0, %2 : !all
  %4 = arith.mulf %3, %3 : !all
  %5 = rock.reduce sum %4 : !all -> tensor<8x1xf32>
  rock.store %5, %y <(8, 1) -> d0> : tensor<8x1xf32>, memref<8xf32>
  return
}

// -----

// Two buffers of 64 x 32 halves for each operand.
// CHECK-LABEL: config gemm:mPerBlock=64,nPerBlock=64,kPerBlock=32
// CHECK:      grid over m in 2 tiles of 64, n in 2 tiles of 64: 16 workgroups of 4 waves
// CHECK-NEXT:   loop over k in 16 tiles of 32, split over 4 workgroups
// CHECK-NEXT:     reducer contraction {{.*}}, merged by atomic adds by mfma.f32.16x16x16f16
// CHECK-NEXT:       each wave has 32 x 32, with a K of 32
// CHECK-NEXT:       lhs is staged in 2 LDS buffers, ahead of its iteration
// CHECK-NEXT:       rhs is staged in 2 LDS buffers, ahead of its iteration
// CHECK-NEXT:   store to argument 2
// CHECK-NEXT: estimated: 16384 bytes of LDS
func.func @split_k(%a: memref<65536xf16>, %b: memref<65536xf16>, %y: memref<16384xf32>)
    attributes {rock.arch = "gfx942", rock.enable_splitk_for_tuning, rock.perf_config =
      "gemm:mPerBlock=64,nPerBlock=64,kPerBlock=32,splitKFactor=4,numStages=3"} {
  %0 = rock.load %a <(128, 1, 512) -> d0 * 512 + d2> : memref<65536xf16> -> tensor<128x1x512xf16>
  %1 = rock.load %b <(1, 128, 512) -> d1 * 512 + d2> : memref<65536xf16> -> tensor<1x128x512xf16>
  %2 = rock.contract %0, %1 : tensor<128x1x512xf16>, tensor<1x128x512xf16> -> tensor<128x128x1xf32>
  rock.store %2, %y <(128, 128, 1) -> d0 * 128 + d1> packed : tensor<128x128x1xf32>, memref<16384xf32>
  return
}
