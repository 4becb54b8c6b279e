// RUN: pumice-opt %s --tile-assign-roles | %compare

// This multiplies a matrix by its transpose. The load and the LDS store become
// a bulk copy in the producer, into a ring of three buffers. The consumer
// leaves one dot in flight, and releases the buffer of the dot before it.

#loaded = #tile.layout<(1, 64, 64),
    register = [[0, 0, 1], [0, 0, 2], [0, 0, 4], [0, 16, 0], [0, 32, 0]],
    lane = [[0, 0, 8], [0, 0, 16], [0, 0, 32], [0, 1, 0], [0, 2, 0]], wave = [[0, 4, 0], [0, 8, 0]]>
#lhs = #tile.layout<(1, 64, 64),
    register = [[0, 0, 1], [0, 0, 8], [0, 8, 0], [0, 0, 16], [0, 0, 32], [0, 16, 0], [0, 32, 0]],
    lane = [[0, 0, 2], [0, 0, 4], [0, 1, 0], [0, 2, 0], [0, 4, 0]], wave = [[0, 0, 0], [0, 0, 0]]>
#rhs = #tile.layout<(64, 1, 64),
    register = [[0, 0, 1], [8, 0, 0], [0, 0, 8], [0, 0, 16], [0, 0, 32]],
    lane = [[0, 0, 2], [0, 0, 4], [1, 0, 0], [2, 0, 0], [4, 0, 0]], wave = [[16, 0, 0], [32, 0, 0]]>
#sum = #tile.layout<(64, 64, 1),
    register = [[0, 1, 0], [0, 8, 0], [0, 16, 0], [0, 32, 0], [8, 0, 0]],
    lane = [[0, 2, 0], [0, 4, 0], [1, 0, 0], [2, 0, 0], [4, 0, 0]], wave = [[16, 0, 0], [32, 0, 0]]>
!loaded = tensor<1x64x64xf16, #loaded>
!lhs = tensor<1x64x64xf16, #lhs>
!rhs = tensor<64x1x64xf16, #rhs>
!sum = tensor<64x64x1xf32, #sum>
!lds = !tile.lds<1 x 4096 x f16>
func.func @gram(%a: memref<16384xf16>, %c: memref<4096xf32>, %zero: !sum)
    attributes {rock.arch = "sm_90a", tile.grid = 1, tile.waves = 4} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %sum = scf.for %k = %c0 to %c4 step %c1 iter_args(%old = %zero) -> !sum : i32 {
    %tile = tile.load %a <(1, 64, 64)[4] -> d1 * 256 + d2 + s0 * 64>[%k] : memref<16384xf16> -> !loaded
    %lds = tile.lds_alloc swizzle [1, 2, 4, 8, 16, 32, 72, 144, 288, 512, 1024, 2048] : !lds
    tile.lds_store %tile, %lds <(1, 64, 64) -> d1 * 64 + d2> : !loaded, !lds
    %lhs = tile.lds_view %lds <(1, 64, 64) -> d1 * 64 + d2> : !lds -> !lhs
    %rhs = tile.lds_view %lds <(64, 1, 64) -> d0 * 64 + d2> : !lds -> !rhs
    %started = tile.dot %lhs, %rhs, %old by "wgmma.k16.f32.f16.f16" : !lhs, !rhs -> !sum
    %new = tile.await_dots %started leaving 0 : !sum
    scf.yield %new : !sum
  } {tile.channel_stages = 3}
  tile.store %sum, %c <(64, 64, 1) -> d0 * 64 + d1> : !sum, memref<4096xf32>
  return
}

// After:
// ...
// func.func @gram(%a: memref<16384xf16>, %c: memref<4096xf32>, %zero: ...) attributes {...} {
//   %lds = tile.lds_alloc swizzle [...] : !tile.lds<3 x 4096 x f16>
//   %channel = tile.lds_alloc : !tile.lds<3 x 2 x i64>
//   tile.roles residents 1 producer {
//     ...
//     scf.for %j = ... {
//       %fill = arith.addi %j, ...
//       tile.acquire %channel[%fill] : ...
//       tile.bulk_copy %a <(1, 64, 64)[4] -> d1 * 256 + d2 + s0 * 64>[%j]
//           to %lds of %channel[%fill] : ...
//       tile.publish %channel[%fill] with %lds : ...
//     }
//   } consumer {
//     ...
//     %pending = scf.for %k = ... iter_args(%old = %zero) -> ... {
//       %use = arith.addi %k, ...
//       %lhs = tile.lds_view %lds <(1, 64, 64) -> d1 * 64 + d2> trip %use : ...
//       %rhs = tile.lds_view %lds <(64, 1, 64) -> d0 * 64 + d2> trip %use : ...
//       tile.receive %channel[%use] : ...
//       %started = tile.dot %lhs, %rhs, %old by "wgmma.k16.f32.f16.f16" : ...
//       tile.await_dots leaving 1
//       ...
//       tile.release %channel[%previous] if %not_first : ...
//       scf.yield %started : ...
//     } {tile.stages = 3 : i64}
//     %sum = tile.await_dots %pending leaving 0 : ...
//     ...
//     tile.release %channel[%last] if %has_run : ...
//     tile.store %sum, %c <(64, 64, 1) -> d0 * 64 + d1> : ...
//   }
//   return
// }
