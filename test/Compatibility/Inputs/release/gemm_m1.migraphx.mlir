module {
  func.func @mlir_transpose_dot_broadcast_add(%arg0: !migraphx.shaped<1x768xf16, 768x1>, %arg1: !migraphx.shaped<1000x768xf16, 768x1>, %arg2: !migraphx.shaped<1000xf16, 1>) -> !migraphx.shaped<1x1000xf16, 1000x1> attributes {rock.arch = "gfx942", rock.kernel = "mixr"} {
    %0 = migraphx.transpose %arg1 {permutation = [1, 0]} : <1000x768xf16, 768x1> -> <768x1000xf16, 1x768>
    %1 = migraphx.dot %arg0, %0 : <1x768xf16, 768x1>, <768x1000xf16, 1x768> -> <1x1000xf16, 1000x1>
    %2 = migraphx.broadcast %arg2 {axis = 1 : i64, out_dyn_dims = [], out_lens = [1, 1000]} : <1000xf16, 1> -> <1x1000xf16, 0x1>
    %3 = migraphx.add %1, %2 : <1x1000xf16, 1000x1>, <1x1000xf16, 0x1> -> <1x1000xf16, 1000x1>
    return %3 : !migraphx.shaped<1x1000xf16, 1000x1>
  }
}
