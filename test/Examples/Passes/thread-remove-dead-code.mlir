// RUN: pumice-opt %s --thread-remove-dead-code | %compare

// Nothing needs `%square`, so it goes, and so does the read that feeds it. LLVM
// would keep that read, because it is volatile.

#read = #thread.work<lds_read, cycles = 2>
llvm.func @two_reads(%p: !llvm.ptr<3>, %q: !llvm.ptr<3>, %out: !llvm.ptr<1>) {
  %used = llvm.load volatile %p {thread.work = #read} : !llvm.ptr<3> -> f32
  %unused = llvm.load volatile %q {thread.work = #read} : !llvm.ptr<3> -> f32
  %square = llvm.fmul %unused, %unused : f32
  llvm.store %used, %out {thread.work = #thread.work<global_write>} : f32, !llvm.ptr<1>
  llvm.return
}

// After:
// llvm.func @two_reads(%p: !llvm.ptr<3>, %q: !llvm.ptr<3>, %out: !llvm.ptr<1>) {
//   %used = llvm.load volatile %p {thread.work = ...} : !llvm.ptr<3> -> f32
//   llvm.store %used, %out {thread.work = ...} : f32, !llvm.ptr<1>
//   llvm.return
// }
