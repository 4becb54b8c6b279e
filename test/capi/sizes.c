// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A client compiles a dynamic module once, and launches it at several sizes.
//
// RUN: %cc %s -o %t
// RUN: pumice compile %S/Inputs/dynamic.mlir -o %t.hsaco --launch-json %t.json
// RUN: %t %S/Inputs/dynamic.mlir %t.json | FileCheck %s

#include "Inputs/client.h"

#include <errno.h>
#include <pumice-c/Launch.h>
#include <pumice-c/Sizes.h>

enum { ROWS, STRIDE, NUM_SIZES, K = 24, N = 16 };

static PumiceDevice *device;
static PumiceKernel *kernel;
static PumiceSizes *sizes;

static void showError(int status, int expected) {
  REQUIRE(status == expected);
  puts(pumiceLaunchGetError());
}

static void multiply(int64_t rows, int64_t stride) {
  int64_t values[] = {rows, stride};
  uint32_t grid = 99;
  REQUIRE(!pumiceSizesGetGrid(sizes, values, NUM_SIZES, &grid));
  PumiceBuffer buffers[3];
  for (size_t i = 0; i < COUNT(buffers); ++i) {
    PumiceLayout layout;
    REQUIRE(!pumiceSizesGetLayout(sizes, values, NUM_SIZES, i, &layout));
    REQUIRE(layout.rank == 2 && layout.lengths[0] == (i == 1 ? K : rows));
    buffers[i].bytes = layout.bytes;
    buffers[i].data = layout.bytes ? calloc(layout.bytes, 1) : NULL;
  }
  float *a = buffers[0].data, *b = buffers[1].data, *c = buffers[2].data;
  for (int k = 0; k < K; ++k) {
    for (int m = 0; m < rows; ++m)
      a[m * values[STRIDE] + k] = (float)m;
    for (int n = 0; n < N; ++n)
      b[k * N + n] = (float)n;
  }
  REQUIRE(!pumiceKernelLaunchSized(device, kernel, buffers, COUNT(buffers),
                                   values, NUM_SIZES));
  for (int m = 0; m < rows; ++m)
    for (int n = 0; n < N; ++n)
      REQUIRE(c[m * N + n] == m * n * K);
  printf("%d rows, %d apart: %u workgroups\n", (int)rows, (int)values[STRIDE],
         grid);
  free(a);
  free(b);
  free(c);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 3);
  startClient();
  Program *program = readProgram(argv[1]);
  PumiceLdsUsage usage = pumiceGetModuleLdsUsage(program->module);
  // CHECK: back-end pipeline
  showError(pumiceSizesCreateFromModule(program->module, &sizes), -EINVAL);
  Kernel code =
      compile(program, "gfx942", "gemm:mPerBlock=32,nPerBlock=16,kPerBlock=16");
  REQUIRE(usage.status == PumiceStatusSuccess);
  REQUIRE(usage.bytesNeeded == getLdsBytes(code));
  // A client that knows of no sizes must not launch it by mistake.
  REQUIRE(code.grid == 0);

  REQUIRE(!pumiceSizesCreateFromModule(program->module, &sizes));
  destroyProgram(program);
  REQUIRE(pumiceSizesGetCount(sizes) == NUM_SIZES);
  REQUIRE(!pumiceSizesGetName(sizes, NUM_SIZES));
  // CHECK-NEXT: rows, arg0_stride0
  printf("%s, %s\n", pumiceSizesGetName(sizes, ROWS),
         pumiceSizesGetName(sizes, STRIDE));

  static char launch[1 << 14];
  FILE *file = fopen(argv[2], "r");
  REQUIRE(file && fread(launch, 1, sizeof(launch) - 1, file));
  fclose(file);
  REQUIRE(!pumiceDeviceOpenSimulator("gfx942", &device));
  REQUIRE(!pumiceKernelLoad(device, code.code, code.size, launch, &kernel));

  // CHECK-NEXT: 100 rows, 24 apart: 4 workgroups
  // CHECK-NEXT: 1 rows, 24 apart: 1 workgroups
  // CHECK-NEXT: 0 rows, 24 apart: 0 workgroups
  // CHECK-NEXT: 33 rows, 31 apart: 2 workgroups
  multiply(100, PUMICE_DEFAULT_SIZE);
  multiply(1, PUMICE_DEFAULT_SIZE);
  multiply(0, PUMICE_DEFAULT_SIZE);
  pumiceSizesDestroy(sizes);
  REQUIRE(!pumiceSizesCreateFromLaunchFile(launch, &sizes));
  multiply(33, 31);

  PumiceTiming timing;
  int64_t values[] = {8, K};
  REQUIRE(
      !pumiceKernelTimeSized(device, kernel, values, NUM_SIZES, 1, &timing));
  REQUIRE(timing.modelledCycles > 0);

  static float memory[K * N];
  PumiceBuffer buffer = {memory, sizeof(memory)};
  PumiceBuffer buffers[] = {buffer, buffer, buffer};
  uint32_t grid;
  // CHECK-NEXT: 0 sizes are given, but the kernel's sizes are rows, arg0_stride0
  showError(pumiceKernelLaunch(device, kernel, buffers, 3), -EINVAL);
  // CHECK-NEXT: arg0{{.*}}9600
  values[ROWS] = 100;
  showError(pumiceKernelLaunchSized(device, kernel, buffers, 3, values, 2),
            -EINVAL);
  // CHECK-NEXT: the size 'rows' is 513, but the kernel's hints allow at most 512
  values[ROWS] = 513;
  showError(pumiceSizesGetGrid(sizes, values, NUM_SIZES, &grid), -EINVAL);
  REQUIRE(pumiceSizesGetGrid(sizes, NULL, NUM_SIZES, &grid) == -EINVAL);
  REQUIRE(pumiceSizesGetGrid(NULL, values, NUM_SIZES, &grid) == -EINVAL);
  PumiceLayout layout;
  values[ROWS] = 8;
  REQUIRE(pumiceSizesGetLayout(sizes, values, 2, 3, &layout) == -EINVAL);

  pumiceSizesDestroy(sizes);
  REQUIRE(pumiceSizesCreateFromLaunchFile("{", &sizes) == -EINVAL && !sizes);
  pumiceKernelUnload(kernel);
  pumiceDeviceClose(device);
  free(code.code);
  return 0;
}
