module {
  func.func @mlir_dot_sub_reshape_reduce_max_reshape(%arg0: !migraphx.shaped<1x139x48xf32, 6672x48x1>, %arg1: !migraphx.shaped<1x48x60xf32, 2880x60x1>) -> !migraphx.shaped<1x1x60xf32, 60x60x1> attributes {rock.arch = "gfx942", rock.kernel = "mixr"} {
    %0 = migraphx.literal(dense<8.000000e+00> : tensor<1xf32>) : <1xf32, 1>
    %1 = migraphx.dot %arg0, %arg1 : <1x139x48xf32, 6672x48x1>, <1x48x60xf32, 2880x60x1> -> <1x139x60xf32, 8340x60x1>
    %2 = migraphx.multibroadcast %0 {out_dyn_dims = [], out_lens = [1, 139, 60]} : <1xf32, 1> -> <1x139x60xf32, 0x0x0>
    %3 = migraphx.sub %1, %2 : <1x139x60xf32, 8340x60x1>, <1x139x60xf32, 0x0x0> -> <1x139x60xf32, 8340x60x1>
    %4 = migraphx.reshape %3 {dims = [1, 139, 60]} : <1x139x60xf32, 8340x60x1> -> <1x139x60xf32, 8340x60x1>
    %5 = migraphx.reduce_max %4 {axes = [1]} : <1x139x60xf32, 8340x60x1> -> <1x1x60xf32, 60x60x1>
    %6 = migraphx.reshape %5 {dims = [1, 1, 60]} : <1x1x60xf32, 60x60x1> -> <1x1x60xf32, 60x60x1>
    return %6 : !migraphx.shaped<1x1x60xf32, 60x60x1>
  }
}
