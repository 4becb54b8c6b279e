// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Usage: launch-client DEVICE HSACO JSON [NAME VALUE]
//
// Makes each call of the launch API, rightly and wrongly, on the kernel of
// sum.mlir, and prints the answers. It goes on after a failure, as a careless
// client would. DEVICE is "hip" or a chip to simulate. The environment variable
// NAME is set between the load and the launch.

#include "client.h"

enum { kRows = 512, kDepth = 16, kColumns = 32 };

int main(int argc, char **argv) {
  static char code[1 << 18], json[1 << 14];
  size_t size = readFile(argv[2], code, sizeof(code));
  readFile(argv[3], json, sizeof(json));

  PumiceDevice *device;
  if (strcmp(argv[1], "hip") == 0) {
    show("open nowhere", pumiceDeviceOpenHip(0, NULL));
    show("open another", pumiceDeviceOpenHip(-1, &device));
    show("open", pumiceDeviceOpenHip(0, &device));
  } else {
    show("open nowhere", pumiceDeviceOpenSimulator(argv[1], NULL));
    show("open another", pumiceDeviceOpenSimulator(NULL, &device));
    show("open", pumiceDeviceOpenSimulator(argv[1], &device));
  }
  PumiceDeviceInfo info;
  show("query nowhere", pumiceDeviceQuery(device, NULL));
  if (show("query", pumiceDeviceQuery(device, &info)) == 0)
    printf("%s: %s, waves of %u, %u CUs\n", info.name, info.arch, info.waveSize,
           info.computeUnits);

  PumiceKernel *kernel;
  show("load nothing", pumiceKernelLoad(device, NULL, 0, NULL, &kernel));
  show("load half", pumiceKernelLoad(device, code, size / 2, json, &kernel));
  show("load bad json", pumiceKernelLoad(device, code, size, "{", &kernel));
  show("load", pumiceKernelLoad(device, code, size, json, &kernel));
  if (argc == 6)
    setenv(argv[4], argv[5], 1);

  static float a[kRows * kDepth], b[kDepth * kColumns], sums[kColumns];
  for (int i = 0; i < kRows * kDepth; ++i)
    a[i] = 1;
  for (int i = 0; i < kDepth * kColumns; ++i)
    b[i] = 2;
  sums[0] = -5;
  PumiceBuffer buffers[] = {{a, sizeof(a)}, {b, sizeof(b)}, {sums, 4}};
  show("launch nothing", pumiceKernelLaunch(device, NULL, buffers, 3));
  show("launch no buffers", pumiceKernelLaunch(device, kernel, NULL, 3));
  show("launch too few", pumiceKernelLaunch(device, kernel, buffers, 2));
  show("launch too small", pumiceKernelLaunch(device, kernel, buffers, 3));
  buffers[2].bytes = sizeof(sums);
  show("launch", pumiceKernelLaunch(device, kernel, buffers, 3));
  printf("sum = %g\n", sums[0]);

  PumiceTiming timing;
  show("time never", pumiceKernelTime(device, kernel, 0, &timing));
  if (show("time", pumiceKernelTime(device, kernel, 3, &timing)) == 0)
    printf("%.0f ns, %llu modelled cycles\n", timing.nanoseconds,
           (unsigned long long)timing.modelledCycles);
  pumiceDeviceClose(device);
  pumiceKernelUnload(kernel);
  return 0;
}
