// RUN: pumice-opt %s --split-input-file --thread-to-hip-binary --verify-diagnostics

llvm.func amdgpu_kernelcc @op(%p: !llvm.ptr<1>) attributes {rock.arch = "gfx942", tile.grid = 1, tile.waves = 1} {
  // expected-error @below {{unsupported: this llvm.inline_asm cannot be printed as HIP; use the LLVM route}}
  llvm.inline_asm has_side_effects "s_nop 0", "" : () -> ()
  llvm.return
}

// -----

llvm.func amdgpu_kernelcc @type(%p: !llvm.ptr<1>) attributes {rock.arch = "gfx942", tile.grid = 1, tile.waves = 1} {
  // expected-error @below {{unsupported: the type vector<8xi1> cannot be printed}}
  %0 = llvm.load %p : !llvm.ptr<1> -> vector<8xi1>
  llvm.return
}

// -----

// C++ would read 16 bytes.
llvm.func amdgpu_kernelcc @padded(%p: !llvm.ptr<1>) attributes {rock.arch = "gfx942", tile.grid = 1, tile.waves = 1} {
  // expected-error @below {{unsupported: this llvm.load cannot be printed}}
  %0 = llvm.load %p : !llvm.ptr<1> -> vector<3xi32>
  llvm.return
}

// -----

llvm.func amdgpu_kernelcc @intrinsic(%p: !llvm.ptr<1>) attributes {rock.arch = "gfx942", tile.grid = 1, tile.waves = 1} {
  // expected-error @below {{unsupported: llvm.amdgcn.perm with these types cannot be printed}}
  %0 = llvm.call_intrinsic "llvm.amdgcn.perm"(%p) : (!llvm.ptr<1>) -> i32
  llvm.return
}

// -----

// expected-error @below {{a kernel is a function with a body, which takes pointers}}
llvm.func amdgpu_kernelcc @scalar(%n: i32) attributes {rock.arch = "gfx942", tile.grid = 1, tile.waves = 1} {
  llvm.return
}

// -----

llvm.mlir.global internal @preset("abcd") {addr_space = 1 : i32}
llvm.func amdgpu_kernelcc @variable(%p: !llvm.ptr<1>) attributes {rock.arch = "gfx942", tile.grid = 1, tile.waves = 1} {
  // expected-error @below {{unsupported: a global that is not LDS, constant bytes or writable zeros cannot be printed}}
  %0 = llvm.mlir.addressof @preset : !llvm.ptr<1>
  llvm.return
}
