// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Usage: enqueue-client DEVICE CODE JSON
//
// Queues a kernel of three buffers, rightly and wrongly. DEVICE is "cuda",
// "hip" or a chip to simulate. The stand-in for HIP gives the host's memory, so
// there the kernel of sum.mlir is checked too.

#include "client.h"

#include <dlfcn.h>

enum { kBytes = 1 << 20, kStream = 7 };

// Without HIP's headers, its types are spelt as the plain ones that they are
// passed as.
__attribute__((no_sanitize("function"))) static float *
allocateOnHip(float value) {
  void *library = dlopen("libamdhip64.so", RTLD_NOW);
  int (*hipMalloc)(float **, size_t) =
      (int (*)(float **, size_t))dlsym(library, "hipMalloc");
  float *memory = NULL;
  if (hipMalloc(&memory, kBytes) != 0)
    abort();
  for (size_t i = 0; i < kBytes / sizeof(float); ++i)
    memory[i] = value;
  return memory;
}

int main(int argc, char **argv) {
  static char code[1 << 18], json[1 << 14];
  if (argc != 4)
    return 1;
  size_t size = readFile(argv[2], code, sizeof(code));
  readFile(argv[3], json, sizeof(json));
  bool isHip = strcmp(argv[1], "hip") == 0;
  PumiceDevice *device;
  PumiceKernel *kernel;
  show("open", isHip ? pumiceDeviceOpenHip(0, &device)
               : strcmp(argv[1], "cuda") == 0
                   ? pumiceDeviceOpenCuda(0, &device)
                   : pumiceDeviceOpenSimulator(argv[1], &device));
  show("load", pumiceKernelLoad(device, code, size, json, &kernel));

  PumiceBuffer buffers[] = {{(void *)0x100000, kBytes},
                            {(void *)0x200000, kBytes},
                            {(void *)0x300000, 4}};
  for (int i = 0; isHip && i < 3; ++i)
    buffers[i].data = allocateOnHip((float)i + 1);
  void *stream = (void *)kStream;
  show("too few", pumiceKernelEnqueue(device, kernel, buffers, 2, stream));
  show("too small", pumiceKernelEnqueue(device, kernel, buffers, 3, stream));
  buffers[2].bytes = kBytes;
  show("enqueue", pumiceKernelEnqueue(device, kernel, buffers, 3, stream));
  if (isHip) {
    printf("sum = %g\n", *(float *)buffers[2].data);
  } else {
    buffers[1].data = (void *)0x200002;
    show("askew", pumiceKernelEnqueue(device, kernel, buffers, 3, stream));
  }
  pumiceKernelUnload(kernel);
  pumiceDeviceClose(device);
  return 0;
}
