// On gfx908, LLVM puts a copy among the phis that a loop's accumulators leave by.
// RUN: pumice run %s --verify --perf-config=attn:mPerBlockG0=64,nPerBlockG0=48,kPerBlock=32,numWaves=2,matrixInstrNonkdim=0,numStages=3,splitKFactor=1,gridGroupSize=0,nPerBlockG1=0 --no-narrow-loads
func.func @fuzz(%arg0: !migraphx.shaped<1xf16, 1>, %arg1: !migraphx.shaped<1x2x64x65xf16, 1x1x130x2>, %arg2: !migraphx.shaped<1x2x64x65xf16, 128x1x2x128>, %arg3: !migraphx.shaped<1x2x32x65xf16, 4160x2080x65x1>) -> (!migraphx.shaped<1x2x32x65xf16, 2080x2080x1x32>, !migraphx.shaped<1x2x32x65xf16, 4160x32x1x64>, !migraphx.shaped<1x2x32x64xf16, 4096x2048x64x1>) attributes {rock.arch = "gfx908", rock.kernel = "mixr"} {
  %0 = migraphx.transpose %arg2 {permutation = [0, 1, 3, 2]} : <1x2x64x65xf16, 128x1x2x128> -> <1x2x65x64xf16, 8320x4160x64x1>
  %1 = migraphx.dot %arg3, %0 : <1x2x32x65xf16, 4160x2080x65x1>, <1x2x65x64xf16, 8320x4160x64x1> -> <1x2x32x64xf16, 4096x2048x64x1>
  %2 = migraphx.literal(dense<1.240347e-01> : tensor<1xf16>) : <1xf16, 1>
  %3 = migraphx.multibroadcast %2 {out_lens = [1, 2, 32, 64]} : <1xf16, 1> -> <1x2x32x64xf16, 0x0x0x0>
  %4 = migraphx.mul %1, %3 : <1x2x32x64xf16, 4096x2048x64x1>, <1x2x32x64xf16, 0x0x0x0> -> <1x2x32x64xf16, 4096x2048x64x1>
  %5 = migraphx.softmax %4 {axis = 3 : i64} : <1x2x32x64xf16, 4096x2048x64x1> -> <1x2x32x64xf16, 4096x2048x64x1>
  %6 = migraphx.dot %5, %arg1 : <1x2x32x64xf16, 4096x2048x64x1>, <1x2x64x65xf16, 1x1x130x2> -> <1x2x32x65xf16, 4160x32x1x64>
  %7 = migraphx.literal(dense<0.000000e+00> : tensor<1xf16>) : <1xf16, 1>
  %8 = migraphx.multibroadcast %7 {out_lens = [1, 2, 32, 65]} : <1xf16, 1> -> <1x2x32x65xf16, 0x0x0x0>
  %9 = migraphx.multibroadcast %arg0 {out_lens = [2]} : <1xf16, 1> -> <2xf16, 1>
  %10 = migraphx.multibroadcast %9 {out_lens = [1, 2, 32, 65]} : <2xf16, 1> -> <1x2x32x65xf16, 0x1x0x0>
  %11 = migraphx.abs %10 : <1x2x32x65xf16, 0x1x0x0> -> <1x2x32x65xf16, 4160x2080x65x1>
  %12 = migraphx.literal(dense<1.000000e+00> : tensor<1xf16>) : <1xf16, 1>
  %13 = migraphx.multibroadcast %12 {out_lens = [1, 2, 32, 65]} : <1xf16, 1> -> <1x2x32x65xf16, 0x0x0x0>
  %14 = migraphx.add %11, %13 : <1x2x32x65xf16, 4160x2080x65x1>, <1x2x32x65xf16, 0x0x0x0> -> <1x2x32x65xf16, 4160x2080x65x1>
  %15 = migraphx.clip %6, %8, %14 : <1x2x32x65xf16, 4160x32x1x64>, <1x2x32x65xf16, 0x0x0x0>, <1x2x32x65xf16, 4160x2080x65x1> -> <1x2x32x65xf16, 4160x2080x65x1>
  %16 = migraphx.abs %15 : <1x2x32x65xf16, 4160x2080x65x1> -> <1x2x32x65xf16, 4160x2080x65x1>
  %17 = migraphx.literal(dense<1.250000e+00> : tensor<1xf16>) : <1xf16, 1>
  %18 = migraphx.add %16, %17 : <1x2x32x65xf16, 4160x2080x65x1>, <1xf16, 1> -> <1x2x32x65xf16, 4160x2080x65x1>
  %19 = migraphx.recip %18 : <1x2x32x65xf16, 4160x2080x65x1> -> <1x2x32x65xf16, 2080x2080x1x32>
  return %19, %6, %5 : !migraphx.shaped<1x2x32x65xf16, 2080x2080x1x32>, !migraphx.shaped<1x2x32x65xf16, 4160x32x1x64>, !migraphx.shaped<1x2x32x64xf16, 4096x2048x64x1>
}
