// RUN: pumice-opt %s --thread-schedule-instructions | %compare

// Each `fmul` stands for a matrix instruction of 64 cycles, which is how far
// ahead gfx1100 reads LDS. So each read is issued one multiplication before its
// use, and `%c` moves down.

#read = #thread.work<lds_read, cycles = 2>
#multiply = #thread.work<matrix, cycles = 64>
llvm.func @three_steps(%p: !llvm.ptr<3>, %q: !llvm.ptr<3>, %r: !llvm.ptr<3>, %x: f32) -> f32
    attributes {rock.arch = "gfx1100"} {
  %a = llvm.load %p {thread.work = #read} : !llvm.ptr<3> -> f32
  %b = llvm.load %q {thread.work = #read} : !llvm.ptr<3> -> f32
  %c = llvm.load %r {thread.work = #read} : !llvm.ptr<3> -> f32
  %xa = llvm.fmul %x, %a {thread.work = #multiply} : f32
  %xab = llvm.fmul %xa, %b {thread.work = #multiply} : f32
  %xabc = llvm.fmul %xab, %c {thread.work = #multiply} : f32
  llvm.return %xabc : f32
}

// After:
// llvm.func @three_steps(%p: !llvm.ptr<3>, %q: !llvm.ptr<3>, %r: !llvm.ptr<3>, %x: f32) -> f32
//     attributes {rock.arch = "gfx1100"} {
//   %a = llvm.load %p : !llvm.ptr<3> -> f32
//   %b = llvm.load %q : !llvm.ptr<3> -> f32
//   %xa = llvm.fmul %x, %a : f32
//   %c = llvm.load %r : !llvm.ptr<3> -> f32
//   %xab = llvm.fmul %xa, %b : f32
//   %xabc = llvm.fmul %xab, %c : f32
//   llvm.return %xabc : f32
// }
