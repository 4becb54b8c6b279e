#layout = #tile.layout<(6, 2), register = [[0, 1]], lane = [[1, 0]], wave = [[0, 0]]>
#layout1 = #tile.layout<(6, 2), register = [[1, 0]], lane = [[0, 1]], wave = [[0, 0]]>
#layout2 = #tile.layout<(6, 1), register = [[1, 0]], lane = [[0, 0]], wave = [[0, 0]]>
module {
  func.func @global(%arg0: memref<32xf32>) {
    %0 = tile.workgroup_id
    %1 = tile.index <()[4] -> s0 * 8>[%0] : i32
    %2 = tile.valid <(8)[4] where d0 + s0 * 8 in [0, 29]>[%0] : tensor<8xi1>
    %3 = tile.buffer_rsrc %arg0 <()[4] -> s0 * 32>[%0] bytes 32 flags 0x00027000 : memref<32xf32> -> !tile.rsrc<f32>
    %4 = tile.load %3 <(8) -> d0> : !tile.rsrc<f32> -> tensor<8xf32>
    tile.store %4, %arg0 <(8) -> d0> accumulate : tensor<8xf32>, memref<32xf32>
    return
  }
  func.func @compute(%arg0: tensor<32xf16>, %arg1: tensor<1xf32>) {
    %0 = tile.dot %arg0, %arg0, %arg1 by "name" : tensor<32xf16>, tensor<32xf16> -> tensor<1xf32>
    %1 = tile.broadcast %0 : tensor<1xf32> -> tensor<6xf32>
    %2 = tile.reduce  maxnum %1 : tensor<6xf32> -> tensor<1xf32>
    return
  }
  func.func @layouts(%arg0: tensor<6x2xf32, #layout>) {
    %0 = tile.convert_layout %arg0 : tensor<6x2xf32, #layout> -> tensor<6x2xf32, #layout1>
    %1 = tile.partial_reduce  sum %0 : tensor<6x2xf32, #layout1> -> tensor<6x1xf32, #layout2>
    return
  }
  func.func @lds(%arg0: tensor<8xf16>, %arg1: i32) {
    %0 = tile.lds_alloc swizzle [1, 2, 5] at 16 : !tile.lds<2 x 8 x f16>
    tile.lds_store %arg0, %0 <(8) -> d0> trip %arg1 stage 1 : tensor<8xf16>, !tile.lds<2 x 8 x f16>
    tile.barrier
    %1 = tile.lds_load %0 <(4)[2] -> d0 + s0>[%arg1] : !tile.lds<2 x 8 x f16> -> tensor<4xf16>
    return
  }
}
