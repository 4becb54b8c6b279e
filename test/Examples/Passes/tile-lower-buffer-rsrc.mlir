// RUN: pumice-opt %s --tile-lower-buffer-rsrc | %compare

// The row has two elements of padding before it. The descriptor starts 8 bytes
// before the buffer, which takes the negative term out of the load's index.

func.func @padded(%x: memref<62xf32>) -> tensor<64xf32> attributes {rock.arch = "gfx942"} {
  %row = tile.load %x <(64) -> d0 - 2 where d0 in [2, 63]> : memref<62xf32> -> tensor<64xf32>
  return %row : tensor<64xf32>
}

// After:
// func.func @padded(%x: memref<62xf32>) -> tensor<64xf32> attributes {rock.arch = "gfx942"} {
//   %descriptor = tile.buffer_rsrc %x <() -> -8> bytes 256 flags 0x00027000
//       : memref<62xf32> -> !tile.rsrc<f32>
//   %row = tile.load %descriptor <(64) -> d0 where d0 in [2, 63]> : !tile.rsrc<f32> -> tensor<64xf32>
//   return %row : tensor<64xf32>
// }
