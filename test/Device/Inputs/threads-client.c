// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Usage: threads-client DEVICE HSACO JSON
//
// Launches and times the kernel of split.mlir from several threads at once.
// On "hip" it then makes launches fail, and prints what later ones answer.

#include "client.h"

#include <pthread.h>

enum { kSide = 32, kDepth = 256, kThreads = 3 };

static PumiceDevice *device;
static PumiceKernel *kernel;

/// Ends the program if a launch succeeds with a wrong result.
static int multiply(float factor) {
  float a[kSide * kDepth], b[kDepth * kSide], product[kSide * kSide] = {0};
  for (int i = 0; i < kSide * kDepth; ++i) {
    a[i] = 1;
    b[i] = factor;
  }
  PumiceBuffer buffers[] = {
      {a, sizeof(a)}, {b, sizeof(b)}, {product, sizeof(product)}};
  int status = pumiceKernelLaunch(device, kernel, buffers, 3);
  for (int i = 0; status == 0 && i < kSide * kSide; ++i)
    if (product[i] != factor * kDepth)
      abort();
  return status;
}

static int measure(void) {
  PumiceTiming timing;
  return pumiceKernelTime(device, kernel, 1, &timing);
}

static void *work(void *factor) {
  float own = *(float *)factor;
  show("thread", own == 0 ? measure() : multiply(own));
  return NULL;
}

static void failOnce(const char *fault) {
  setenv("STANDIN_FAULT", fault, 1);
  show(fault, multiply(5));
  unsetenv("STANDIN_FAULT");
  show("then launch", multiply(6));
  show("then time", measure());
}

int main(int argc, char **argv) {
  static char code[1 << 18], json[1 << 14];
  if (argc != 4)
    return 1;
  size_t size = readFile(argv[2], code, sizeof(code));
  readFile(argv[3], json, sizeof(json));
  bool isHip = strcmp(argv[1], "hip") == 0;
  show("open", isHip ? pumiceDeviceOpenHip(0, &device)
                     : pumiceDeviceOpenSimulator(argv[1], &device));
  show("load", pumiceKernelLoad(device, code, size, json, &kernel));

  pthread_t threads[kThreads];
  float factors[kThreads] = {0, 2, 3};
  for (int i = 0; i < kThreads; ++i)
    if (pthread_create(&threads[i], NULL, work, &factors[i]) != 0)
      abort();
  for (int i = 0; i < kThreads; ++i)
    pthread_join(threads[i], NULL);

  if (isHip) {
    unsetenv("STANDIN_LINGER");
    failOnce("memory");
    failOnce("abort");
    pumiceKernelUnload(kernel);
    show("load again", pumiceKernelLoad(device, code, size, json, &kernel));
    show("launch", multiply(7));
  }
  pumiceKernelUnload(kernel);
  pumiceDeviceClose(device);
  return 0;
}
