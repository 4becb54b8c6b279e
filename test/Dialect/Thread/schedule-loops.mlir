// DEFINE: %{check} = FileCheck %s --implicit-check-not=sched.barrier --implicit-check-not=setprio
// RUN: sed s/ARCH/gfx942/ %s | pumice-opt --thread-schedule-instructions | %{check} --check-prefixes=CHECK,CDNA
// RUN: sed s/ARCH/gfx1201/ %s | pumice-opt --thread-schedule-instructions | %{check}

#multiply = #thread.work<matrix, cycles = 64>
#barrier = #thread.work<barrier>
#fetch = #thread.work<global_read, unordered = true>
!global = !llvm.ptr<1>

module attributes {rock.arch = "ARCH"} {

// CHECK-LABEL: func @long_trip
// CDNA-COUNT-4: llvm.amdgcn.s.setprio
llvm.func @long_trip(%x: f32, %from: i32, %to: i32, %by: i32) {
  scf.for %i = %from to %to step %by : i32 {
    %0 = llvm.fmul %x, %x {thread.work = #multiply} : f32
    %1 = llvm.fmul %0, %x {thread.work = #multiply} : f32
    %2 = llvm.fmul %1, %x {thread.work = #multiply} : f32
    %3 = llvm.fmul %2, %x {thread.work = #multiply} : f32
    llvm.fence acq_rel {thread.work = #barrier}
  }
  llvm.return
}

// CHECK-LABEL: func @short_trip
llvm.func @short_trip(%x: f32, %from: i32, %to: i32, %by: i32) {
  scf.for %i = %from to %to step %by : i32 {
    %0 = llvm.fmul %x, %x {thread.work = #multiply} : f32
    llvm.fence acq_rel {thread.work = #barrier}
  }
  llvm.return
}

// Without the phase, the sum would come just before the product that needs it.
// CHECK-LABEL: func @phases
// CHECK:      llvm.fadd
// CHECK-NEXT: llvm.fence
// CHECK-NEXT: llvm.fmul
llvm.func @phases(%x: f32) -> f32 {
  %0 = llvm.fadd %x, %x : f32
  llvm.fence acq_rel {thread.work = #thread.work<matrix_phase>}
  %1 = llvm.fmul %x, %x {thread.work = #multiply} : f32
  %2 = llvm.fmul %1, %0 {thread.work = #multiply} : f32
  llvm.return %2 : f32
}

// CHECK-LABEL: func @first_reads
// CHECK-NEXT: llvm.load %arg1
// CHECK-NEXT: llvm.load %arg0
// CHECK-NEXT: scf.for
// CHECK:        llvm.load %arg1
// CHECK:        llvm.load %arg0
llvm.func @first_reads(%a: !global, %b: !global, %from: i32, %to: i32, %by: i32) {
  %0 = llvm.load %a {thread.work = #fetch} : !global -> f32
  %1 = llvm.load %b {thread.work = #fetch} : !global -> f32
  %last:2 = scf.for %i = %from to %to step %by iter_args(%x = %0, %y = %1) -> (f32, f32) : i32 {
    %2 = llvm.fmul %y, %y {thread.work = #multiply} : f32
    %3 = llvm.load %b {thread.work = #fetch} : !global -> f32
    %4 = llvm.fmul %x, %x {thread.work = #multiply} : f32
    %5 = llvm.load %a {thread.work = #fetch} : !global -> f32
    scf.yield %5, %3 : f32, f32
  }
  llvm.return
}

}
