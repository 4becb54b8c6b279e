// A layer norm of 64 rows, without weights.
!rows = !migraphx.shaped<64x32768xf32, 32768x1>
!each = !migraphx.shaped<64x1xf32, 1x1>
!repeated = !migraphx.shaped<64x32768xf32, 1x0>

func.func @layer_norm(%x: !rows) -> !rows attributes {rock.arch = "gfx942", rock.kernel} {
  %mean = migraphx.reduce_mean %x {axes = [1]} : !rows -> !each
  %means = migraphx.multibroadcast %mean {out_lens = [64, 32768]} : !each -> !repeated
  %centred = migraphx.sub %x, %means : !rows, !repeated -> !rows
  %squares = migraphx.mul %centred, %centred : !rows, !rows -> !rows
  %variance = migraphx.reduce_mean %squares {axes = [1]} : !rows -> !each
  %scale = migraphx.rsqrt %variance : !each -> !each
  %scales = migraphx.multibroadcast %scale {out_lens = [64, 32768]} : !each -> !repeated
  %y = migraphx.mul %centred, %scales : !rows, !repeated -> !rows
  return %y : !rows
}
