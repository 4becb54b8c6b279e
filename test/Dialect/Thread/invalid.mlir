// RUN: pumice-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{thread.spare_registers must be an i64 on an llvm.func}}
llvm.func @f() attributes {thread.spare_registers = "many"}

// -----

// expected-error @below {{unknown attribute "thread.spare"}}
llvm.func @f() attributes {thread.spare = 1}

// -----

llvm.func @f() {
  // expected-error @below {{thread.work must be a #thread.work, not "barrier"}}
  llvm.fence acq_rel {thread.work = "barrier"}
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{needs one result, of integers or floats, to be a global_read}}
  llvm.fence acq_rel {thread.work = #thread.work<global_read>}
  llvm.return
}
