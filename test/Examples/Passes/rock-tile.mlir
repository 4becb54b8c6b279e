// RUN: pumice-opt %s --rock-tile | %compare

// Four workgroups take 32 rows each, and loop over K in steps of 16. There are
// only 100 rows, so the accesses to `%a` and `%c` get a mask.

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

// After:
// func.func @gemm(%a: memref<6400xf16>, %b: memref<2048xf16>, %c: memref<3200xf32>)
//     attributes {..., tile.grid = 4 : i64, tile.waves = 4 : i64} {
//   %group = tile.workgroup_id
//   %zero = arith.constant dense<0.000000e+00> : tensor<32x32x1xf32>
//   %c0 = arith.constant 0 : i32
//   %c4 = arith.constant 4 : i32
//   %c1 = arith.constant 1 : i32
//   %product = scf.for %k = %c0 to %c4 step %c1 iter_args(%old = %zero) -> ... {
//     %lhs = tile.load %a <(32, 1, 16)[4, 4] -> d0 * 64 + d2 + s0 * 2048 + s1 * 16
//                          where d0 + s0 * 32 in [0, 99]>[%group, %k] : ...
//     %rhs = tile.load %b <(1, 32, 16)[4] -> d1 * 64 + d2 + s0 * 16>[%k] : ...
//     %new = tile.dot %lhs, %rhs, %old by "mfma.f32.16x16x16f16" : ...
//     scf.yield %new : tensor<32x32x1xf32>
//   } {tile.stages = 1 : i64}
//   tile.store %product, %c <(32, 32, 1)[4] -> d0 * 32 + d1 + s0 * 1024
//                            where d0 + s0 * 32 in [0, 99]>[%group] : ...
//   return
// }
