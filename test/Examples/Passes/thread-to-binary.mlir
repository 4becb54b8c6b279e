// RUN: pumice-opt %s --thread-to-binary | %compare

// The function is gone. `object` is the linked ELF file, and one wave on gfx942
// makes a block of 64 threads.

llvm.func amdgpu_kernelcc @clear(%out: !llvm.ptr<1>)
    attributes {rock.arch = "gfx942", tile.grid = 1, tile.waves = 1} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.store %zero, %out : i32, !llvm.ptr<1>
  llvm.return
}

// After:
// tile.binary "clear" {arch = "gfx942", block = 64 : i64, grid = 1 : i64, lds_bytes = 0 : i64,
//     object = "\7FELF...", perf_config = "", wave_size = 64 : i64, zero_prefill = array<i64>}
