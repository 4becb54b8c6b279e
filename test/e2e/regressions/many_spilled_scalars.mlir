// Over 320 spilled scalars are live at once, which is more than LLVM's pool of
// vector registers holds. Its allocator would lose 32 of them.
// RUN: pumice run %s --verify --size=arg0_length2=3,arg0_length3=8,arg1_length3=16 --perf-config=attn:mPerBlockG0=32,nPerBlockG0=32,nPerBlockG1=128,kPerBlock=128,numWaves=1,matrixInstrNonkdim=0,numStages=2

func.func @fuzz(%arg0: !migraphx.shaped<2x2x?x?xbf16, ?x?x?x?>, %arg1: !migraphx.shaped<2x2x?x?xbf16, ?x?x?x?>, %arg2: !migraphx.shaped<2x2x?x256xbf16, ?x?x?x1>) -> (!migraphx.shaped<2x2x?x256xbf16, 1536x768x256x1>) attributes {rock.arch = "gfx11-generic", rock.kernel = "mixr", rock.size_hints = {arg1_length3 = {divisor = 8, typical = 8, max = 640}, arg1_stride0 = {divisor = 16}, arg1_stride1 = {divisor = 16}, arg1_stride2 = {divisor = 1}, arg1_stride3 = {divisor = 1}, arg2_stride0 = {divisor = 1}, arg2_stride1 = {divisor = 16}, arg2_stride2 = {divisor = 1}, arg0 = "packed"}} {
  %0 = migraphx.dot %arg0, %arg1 : <2x2x?x?xbf16, ?x?x?x?>, <2x2x?x?xbf16, ?x?x?x?> -> <2x2x?x?xbf16, ?x?x?x?>
  %1 = migraphx.dot %0, %arg2 : <2x2x?x?xbf16, ?x?x?x?>, <2x2x?x256xbf16, ?x?x?x1> -> <2x2x?x256xbf16, 1536x768x256x1>
  return %1 : !migraphx.shaped<2x2x?x256xbf16, 1536x768x256x1>
}
