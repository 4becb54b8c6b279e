// DEFINE: %{schedule} = pumice-opt --thread-schedule-instructions=pin-order --split-input-file --verify-diagnostics
// DEFINE: %{check} = FileCheck %s --implicit-check-not=thread.
// RUN: sed s/ARCH/gfx942/ %s | %{schedule} | %{check} --check-prefixes=CHECK,CDNA,AMD
// RUN: sed s/ARCH/gfx1100/ %s | %{schedule} | %{check} --check-prefixes=CHECK,RDNA,AMD
// RUN: sed s/ARCH/gfx1250/ %s | %{schedule} | %{check} --check-prefixes=CHECK,RDNA,AMD
// RUN: sed s/ARCH/sm_90/ %s | %{schedule} | %{check} --implicit-check-not=sched.barrier

#read = #thread.work<lds_read, cycles = 2>
#write = #thread.work<lds_write, cycles = 2>
#multiply = #thread.work<matrix, cycles = 64>
#fetch = #thread.work<global_read, unordered = true>
#store = #thread.work<global_write>
!lds = !llvm.ptr<3>
!global = !llvm.ptr<1>

module attributes {rock.arch = "ARCH"} {

// The read is due 160 cycles before its use on CDNA, and 64 on RDNA and gfx1250.
// CHECK-LABEL: func @lds_lead
// CDNA-COUNT-2: llvm.fmul
// CDNA-NEXT: llvm.load
// RDNA-COUNT-3: llvm.fmul
// RDNA-NEXT: llvm.load
llvm.func @lds_lead(%lds: !lds, %x: f32) -> f32 {
  %0 = llvm.load %lds {thread.work = #read} : !lds -> f32
  %1 = llvm.fmul %x, %x {thread.work = #multiply} : f32
  %2 = llvm.fmul %1, %x {thread.work = #multiply} : f32
  %3 = llvm.fmul %x, %x {thread.work = #multiply} : f32
  %4 = llvm.fmul %x, %x {thread.work = #multiply} : f32
  %5 = llvm.fmul %x, %0 {thread.work = #multiply} : f32
  llvm.return %5 : f32
}

// CHECK-LABEL: func @barrier
// CHECK: llvm.store
// CHECK: llvm.fence
// CHECK: llvm.load
llvm.func @barrier(%lds: !lds, %x: f32) -> f32 {
  llvm.store %x, %lds {thread.work = #write} : f32, !lds
  llvm.fence acq_rel {thread.work = #thread.work<barrier>}
  %0 = llvm.load %lds {thread.work = #read} : !lds -> f32
  %1 = llvm.fmul %0, %x {thread.work = #multiply} : f32
  llvm.return %1 : f32
}

// CHECK-LABEL: func @registers_to_spare
// CHECK-NEXT: llvm.load
llvm.func @registers_to_spare(%in: !global, %x: f32) -> f32 attributes {thread.spare_registers = 1} {
  %0 = llvm.fmul %x, %x {thread.work = #multiply} : f32
  %1 = llvm.load %in {thread.work = #fetch} : !global -> f32
  llvm.return %1 : f32
}

// CHECK-LABEL: func @none_to_spare
// CHECK-NEXT: llvm.fmul
llvm.func @none_to_spare(%in: !global, %x: f32) -> f32 {
  %0 = llvm.fmul %x, %x {thread.work = #multiply} : f32
  %1 = llvm.load %in {thread.work = #fetch} : !global -> f32
  llvm.return %1 : f32
}

// Only the read of what nothing writes passes the first store.
// CHECK-LABEL: func @reads_and_stores
// CHECK-NEXT: llvm.load %arg0
// CHECK-NEXT: llvm.store
// CHECK-NEXT: llvm.load %arg1
llvm.func @reads_and_stores(%in: !global, %out: !global, %x: f32) {
  llvm.store %x, %out {thread.work = #store} : f32, !global
  %0 = llvm.load %out {thread.work = #thread.work<global_read>} : !global -> f32
  %1 = llvm.load %in {thread.work = #fetch} : !global -> f32
  %2 = llvm.fadd %0, %1 : f32
  llvm.store %2, %out {thread.work = #store} : f32, !global
  llvm.return
}

// A barrier orders LDS alone, so the read starts before it.
// CHECK-LABEL: func @read_past_barrier
// CHECK: llvm.load
// CHECK: llvm.fence
llvm.func @read_past_barrier(%lds: !lds, %in: !global, %x: f32) -> f32 attributes {thread.spare_registers = 1} {
  %0 = llvm.fmul %x, %x {thread.work = #multiply} : f32
  llvm.store %0, %lds {thread.work = #write} : f32, !lds
  llvm.fence acq_rel {thread.work = #thread.work<barrier>}
  %1 = llvm.load %in {thread.work = #thread.work<global_read>} : !global -> f32
  llvm.return %1 : f32
}

// CHECK-LABEL: func @read_behind_fence
// CHECK: llvm.store
// CHECK: llvm.fence
// CHECK: llvm.load
llvm.func @read_behind_fence(%lds: !lds, %in: !global, %x: f32) -> f32 attributes {thread.spare_registers = 1} {
  %0 = llvm.fmul %x, %x {thread.work = #multiply} : f32
  llvm.store %0, %lds {thread.work = #write} : f32, !lds
  llvm.fence acq_rel {thread.work = #thread.work<fence>}
  %1 = llvm.load %in {thread.work = #thread.work<global_read>} : !global -> f32
  llvm.return %1 : f32
}

// The read's result is not even used.
// CHECK-LABEL: func @loop
// AMD:      llvm.fmul
// AMD-NEXT: sched.barrier
// AMD-NEXT: llvm.load
// AMD-NEXT: sched.barrier
llvm.func @loop(%in: !global, %x: f32, %from: i32, %to: i32, %by: i32) {
  scf.for %i = %from to %to step %by : i32 {
    %0 = llvm.fmul %x, %x {thread.work = #multiply} : f32
    %1 = llvm.load %in {thread.work = #fetch} : !global -> f32
  }
  llvm.return
}

}

// -----

llvm.func @unknown_effect(%p: !llvm.ptr<1>, %x: f32) attributes {rock.arch = "ARCH"} {
  %0 = llvm.load %p {thread.work = #thread.work<global_read>} : !llvm.ptr<1> -> f32
  // expected-error @below {{may have an effect, so it cannot be scheduled without a thread.work}}
  llvm.store %x, %p : f32, !llvm.ptr<1>
  llvm.return
}

// -----

// expected-error @below {{run thread-lower-control-flow after this pass}}
llvm.func @blocks(%p: !llvm.ptr<1>, %x: f32) attributes {rock.arch = "ARCH"} {
  llvm.store %x, %p {thread.work = #thread.work<global_write>} : f32, !llvm.ptr<1>
  llvm.br ^next
^next:
  llvm.return
}
