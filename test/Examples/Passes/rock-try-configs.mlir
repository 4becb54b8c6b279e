// RUN: pumice-opt %s --rock-try-configs | %compare

// The two operand tiles of this config would take 256 KiB of LDS, and gfx942
// has 64. With no `passes` given, only the config changes.

!lhs = tensor<1024x1x1024xf16>
!rhs = tensor<1x1024x1024xf16>
!result = tensor<1024x1024x1xf32>
func.func @gemm(%a: memref<1048576xf16>, %b: memref<1048576xf16>, %c: memref<1048576xf32>) attributes {
    rock.arch = "gfx942", rock.perf_config = "gemm:mPerBlock=256,nPerBlock=256,kPerBlock=256"} {
  %lhs = rock.load %a <(1024, 1, 1024) -> d0 * 1024 + d2> : memref<1048576xf16> -> !lhs
  %rhs = rock.load %b <(1, 1024, 1024) -> d1 * 1024 + d2> : memref<1048576xf16> -> !rhs
  %product = rock.contract %lhs, %rhs : !lhs, !rhs -> !result
  rock.store %product, %c <(1024, 1024, 1) -> d0 * 1024 + d1> : !result, memref<1048576xf32>
  return
}

// After:
// func.func @gemm(...) attributes {rock.arch = "gfx942",
//     rock.perf_config = "gemm:mPerBlock=256,nPerBlock=128,kPerBlock=32,numWaves=4,..."} {
//   ...
// }
