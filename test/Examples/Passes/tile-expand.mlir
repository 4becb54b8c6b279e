// RUN: pumice-opt %s --tile-expand | %compare

// A lane holds two neighbouring elements, so it makes one 8-byte load and one
// 8-byte store, at 8 times its number.

#pairs = #tile.layout<(64), register = [[1]], lane = [[2], [4], [8], [16], [32]], wave = []>
func.func @copy(%x: memref<64xf32>, %y: memref<64xf32>)
    attributes {rock.arch = "gfx1100", tile.grid = 1, tile.waves = 1} {
  %tile = tile.load %x <(64) -> d0> : memref<64xf32> -> tensor<64xf32, #pairs>
  tile.store %tile, %y <(64) -> d0> : tensor<64xf32, #pairs>, memref<64xf32>
  return
}

// After:
// llvm.func amdgpu_kernelcc @copy(%x: !llvm.ptr<1>, %y: !llvm.ptr<1>) attributes {...} {
//   ...
//   %c3 = llvm.mlir.constant(3 : i32) : i32
//   ...
//   %thread = llvm.call_intrinsic "llvm.amdgcn.workitem.id.x"() : () -> i32
//   %bytes = llvm.shl %thread, %c3 : i32
//   %offset = llvm.zext %bytes : i32 to i64
//   %from = llvm.getelementptr %x[%offset] : ...
//   %pair = llvm.load %from invariant {..., thread.work = #thread.work<global_read, unordered = true>}
//       : !llvm.ptr<1> -> vector<2xi32>
//   %to = llvm.getelementptr %y[%offset] : ...
//   llvm.store %pair, %to {..., thread.work = #thread.work<global_write>}
//       : vector<2xi32>, !llvm.ptr<1>
//   llvm.return
// }
