// RUN: pumice-opt %s --tile-insert-barriers | %compare

// The first barrier orders the write before the reads, and the two reads need
// none between them. `%second` has the same bytes as `%first`, so its write
// must wait for those reads.

!lds = !tile.lds<1 x 64 x f32>
func.func @shared_bytes(%x: tensor<64xf32>) {
  %first = tile.lds_alloc at 0 : !lds
  tile.lds_store %x, %first <(64) -> d0> : tensor<64xf32>, !lds
  %same = tile.lds_load %first <(64) -> d0> : !lds -> tensor<64xf32>
  %reversed = tile.lds_load %first <(64) -> 63 - d0> : !lds -> tensor<64xf32>
  %second = tile.lds_alloc at 0 : !lds
  tile.lds_store %reversed, %second <(64) -> d0> : tensor<64xf32>, !lds
  return
}

// After:
// func.func @shared_bytes(%x: tensor<64xf32>) {
//   %first = tile.lds_alloc at 0 : ...
//   tile.lds_store %x, %first <(64) -> d0> : ...
//   tile.barrier
//   %same = tile.lds_load %first <(64) -> d0> : ...
//   %reversed = tile.lds_load %first <(64) -> d0 * -1 + 63> : ...
//   %second = tile.lds_alloc at 0 : ...
//   tile.barrier
//   tile.lds_store %reversed, %second <(64) -> d0> : ...
//   return
// }
