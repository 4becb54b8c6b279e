// Both loads of an operand's fusion move to the stage before its LDS store.
// RUN: pumice run %s --verify --seed=0 --perf-config=gemm:mPerBlock=32,nPerBlock=32,kPerBlock=16,numWaves=8,matrixInstrNonkdim=0,numStages=2,splitKFactor=1

func.func @pipelined_operand_with_two_loads(%arg0: !migraphx.shaped<1016xf32, 1>, %arg1: !migraphx.shaped<1016xf32, 1>, %arg2: !migraphx.shaped<127x1xf32, 1x1>) -> (!migraphx.shaped<8x1xf32, 1x1>) attributes {rock.arch = "gfx942", rock.kernel = "mixr"} {
  %0 = migraphx.multibroadcast %arg1 {out_lens = [1016]} : <1016xf32, 1> -> <1016xf32, 1>
  %1 = migraphx.mul %arg0, %0 : <1016xf32, 1>, <1016xf32, 1> -> <1016xf32, 1>
  %2 = migraphx.reshape %1 {dims = [8, 127]} : <1016xf32, 1> -> <8x127xf32, 127x1>
  %3 = migraphx.dot %2, %arg2 : <8x127xf32, 127x1>, <127x1xf32, 1x1> -> <8x1xf32, 1x1>
  return %3 : !migraphx.shaped<8x1xf32, 1x1>
}
