// The forms that `pumice compile` writes, and what reads them.

// RUN: rm -rf %t && mkdir -p %t/code %t/launch

// RUN: pumice compile %s --emit rock | pumice-opt | FileCheck %s --check-prefix=ROCK
// ROCK: func.func @product
// ROCK-NOT: migraphx.
// ROCK: rock.store

// RUN: pumice compile %s --emit tile | pumice-opt | FileCheck %s --check-prefix=TILE
// TILE: tile.load
// TILE: tile.dot
// TILE: tile.store

// RUN: pumice compile %s --emit thread | pumice-opt | FileCheck %s --check-prefix=THREAD
// THREAD-NOT: tile.dot
// THREAD: mfma

// RUN: pumice compile %s --emit llvm | llvm-as | llvm-dis | FileCheck %s --check-prefix=LLVM
// LLVM: define {{.*}}amdgpu_kernel void @product
// LLVM: call {{.*}}@llvm.amdgcn.mfma

// RUN: pumice compile %s --emit asm -o %t/product.s
// RUN: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942 %t/product.s | FileCheck %s --check-prefix=ASM
// ASM: product:
// ASM: v_mfma_f32
// ASM: s_endpgm

// RUN: pumice compile %s -o %t/code/product.hsaco --launch-json %t/launch/product.json
// RUN: llvm-readelf -h --dyn-syms %t/code/product.hsaco | FileCheck %s --check-prefix=ELF
// ELF: Type: DYN
// ELF: Flags: {{.*}}gfx942
// ELF: product.kd

// RUN: FileCheck %s --check-prefix=LAUNCH < %t/launch/product.json
// LAUNCH: "arch": "gfx942"
// LAUNCH: "hsaco": "../code/product.hsaco"
// LAUNCH: "symbol": "product"
// LAUNCH: "wave_size": 64
// LAUNCH: "perf_config": "gemm:
// LAUNCH: "kernarg_bytes": 24
// LAUNCH-COUNT-2: "role": "input"
// LAUNCH: "role": "output"
// LAUNCH: "zero_prefill": false

// The launch file runs, and writes each of the 40 x 56 results once.
// RUN: pumice sim %t/launch/product.json --stats-json %t/stats.json
// RUN: FileCheck %s --check-prefix=STATS < %t/stats.json
// STATS: "global_bytes_written": 4480,

// Standard input and output give the same bytes as files.
// RUN: pumice compile - --emit hsaco -o - < %s | cmp - %t/code/product.hsaco
// RUN: pumice run - --verify < %s | FileCheck %s --check-prefix=MATCH
// MATCH: The results match the reference: 2240 elements checked.

func.func @product(%a: !migraphx.shaped<40x64xf16, 64x1>, %b: !migraphx.shaped<64x56xf16, 56x1>)
    -> !migraphx.shaped<40x56xf16, 56x1> attributes {rock.arch = "gfx942", rock.kernel = "mixr"} {
  %0 = migraphx.dot %a, %b : <40x64xf16, 64x1>, <64x56xf16, 56x1> -> <40x56xf16, 56x1>
  return %0 : !migraphx.shaped<40x56xf16, 56x1>
}
