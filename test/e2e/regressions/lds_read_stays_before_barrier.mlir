// An LDS read must not sink past the barrier that precedes the next write.
// RUN: pumice run %s --verify --seed=0

func.func @lds_read_stays_before_barrier(%arg0: !migraphx.shaped<1x1x17xsi8, 17x17x1>, %arg1: !migraphx.shaped<1x127x17xsi8, 2159x17x1>, %arg2: !migraphx.shaped<1x1x1xf32, 1x1x1>, %arg3: !migraphx.shaped<1xf32, 1>, %arg4: !migraphx.shaped<1x127x17xf32, 2159x17x1>) -> (!migraphx.shaped<1x1x17xf32, 17x17x1>) attributes {rock.arch = "gfx1100", rock.kernel = "mixr"} {
  %0 = migraphx.transpose %arg1 {permutation = [0, 2, 1]} : <1x127x17xsi8, 2159x17x1> -> <1x17x127xsi8, 2159x127x1>
  %1 = migraphx.quant_dot %arg0, %0 : <1x1x17xsi8, 17x17x1>, <1x17x127xsi8, 2159x127x1> -> <1x1x127xsi32, 127x127x1>
  %2 = migraphx.multibroadcast %arg2 {out_lens = [1, 1, 127]} : <1x1x1xf32, 1x1x1> -> <1x1x127xf32, 127x127x1>
  %3 = migraphx.dequantizelinear %1, %2 : <1x1x127xsi32, 127x127x1>, <1x1x127xf32, 127x127x1> -> <1x1x127xf32, 127x127x1>
  %4 = migraphx.exp %arg3 : <1xf32, 1> -> <1xf32, 1>
  %5 = migraphx.erf %4 : <1xf32, 1> -> <1xf32, 1>
  %6 = migraphx.broadcast %5 {axis = 0 : i64, out_lens = [1, 1, 127]} : <1xf32, 1> -> <1x1x127xf32, 127x127x1>
  %7 = migraphx.add %3, %6 : <1x1x127xf32, 127x127x1>, <1x1x127xf32, 127x127x1> -> <1x1x127xf32, 127x127x1>
  %8 = migraphx.softmax %7 {axis = 2 : i64} : <1x1x127xf32, 127x127x1> -> <1x1x127xf32, 127x127x1>
  %9 = migraphx.dot %8, %arg4 : <1x1x127xf32, 127x127x1>, <1x127x17xf32, 2159x17x1> -> <1x1x17xf32, 17x17x1>
  return %9 : !migraphx.shaped<1x1x17xf32, 17x17x1>
}
