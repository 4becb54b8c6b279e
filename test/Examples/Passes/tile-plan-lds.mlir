// RUN: pumice-opt %s --tile-plan-lds | %compare

// Each buffer takes 256 bytes. `%early` is dead before `%late` is written, so
// they get the same offset.

!lds = !tile.lds<1 x 64 x f32>
func.func @three_buffers(%x: tensor<64xf32>) attributes {rock.arch = "gfx942"} {
  %kept = tile.lds_alloc : !lds
  %early = tile.lds_alloc : !lds
  tile.lds_store %x, %kept <(64) -> d0> : tensor<64xf32>, !lds
  tile.lds_store %x, %early <(64) -> d0> : tensor<64xf32>, !lds
  %late = tile.lds_alloc : !lds
  tile.lds_store %x, %late <(64) -> d0> : tensor<64xf32>, !lds
  %y = tile.lds_load %kept <(64) -> d0> : !lds -> tensor<64xf32>
  return
}

// After:
// func.func @three_buffers(%x: tensor<64xf32>) attributes {..., tile.lds_bytes = 512 : i64} {
//   %kept = tile.lds_alloc at 0 : !tile.lds<1 x 64 x f32>
//   %early = tile.lds_alloc at 256 : !tile.lds<1 x 64 x f32>
//   tile.lds_store %x, %kept <(64) -> d0> : ...
//   tile.lds_store %x, %early <(64) -> d0> : ...
//   %late = tile.lds_alloc at 256 : !tile.lds<1 x 64 x f32>
//   tile.lds_store %x, %late <(64) -> d0> : ...
//   %y = tile.lds_load %kept <(64) -> d0> : ...
//   return
// }
