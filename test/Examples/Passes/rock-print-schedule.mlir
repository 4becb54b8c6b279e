// RUN: pumice-opt %s --rock-print-schedule -o /dev/null 2>&1 | %compare

// The schedule shows the grid and the loop that `rock-tile` will emit, and how
// each operand will reach the matrix instruction.

!lhs = tensor<100x1x64xf16>
!rhs = tensor<1x32x64xf16>
!result = tensor<100x32x1xf32>
func.func @gemm(%a: memref<6400xf16>, %b: memref<2048xf16>, %c: memref<3200xf32>) attributes {
    rock.arch = "gfx942", rock.perf_config = "gemm:mPerBlock=32,nPerBlock=32,kPerBlock=16"} {
  %lhs = rock.load %a <(100, 1, 64) -> d0 * 64 + d2> : memref<6400xf16> -> !lhs
  %rhs = rock.load %b <(1, 32, 64) -> d1 * 64 + d2> : memref<2048xf16> -> !rhs
  %product = rock.contract %lhs, %rhs : !lhs, !rhs -> !result
  rock.store %product, %c <(100, 32, 1) -> d0 * 32 + d1> : !result, memref<3200xf32>
  return
}

// Prints:
// schedule of @gemm
// config gemm:mPerBlock=32,nPerBlock=32,kPerBlock=16,numWaves=4,...
// axis m of 100: d0
// axis n of 32: d1
// axis k of 64: d2
// grid over m in 4 tiles of 32, n in 1 tile of 32: 4 workgroups of 4 waves
//   loop over k in 4 tiles of 16
//     reducer contraction ... by mfma.f32.16x16x16f16
//       each wave has 16 x 16, with a K of 16
//       lhs is staged in 1 LDS buffer
//       rhs is staged in 1 LDS buffer
//   store to argument 2
// estimated: 2048 bytes of LDS, ... registers
