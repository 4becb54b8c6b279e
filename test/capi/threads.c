// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Eight threads compile and explain the modules that are named, each for its
// own target, and get what one thread gets. `utils/sanitize threads` runs this
// on the whole corpus.
//
// RUN: %cc %s -o %t -pthread
// RUN: %t %root/examples/attention.mlir %root/examples/dynamic_linear.mlir

#include "pumice-c/Compile.h"
#include "pumice-c/Launch.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { kNumThreads = 8, kMaxBytes = 1 << 20 };

typedef struct Job {
  const char *arch;
  char **paths;
  uint64_t hash;
} Job;

static void addToHash(MlirStringRef text, void *hash) {
  for (size_t i = 0; i < text.length; ++i)
    *(uint64_t *)hash =
        *(uint64_t *)hash * 1099511628211U + (uint8_t)text.data[i];
}

static void fail(const char *path, const char *cause) {
  fprintf(stderr, "%s: %s\n", path, cause);
  exit(1);
}

static void *runJob(void *data) {
  Job *job = data;
  char *text = malloc(kMaxBytes);
  for (char **path = job->paths; *path; ++path) {
    FILE *file = fopen(*path, "rb");
    if (!file)
      fail(*path, "cannot be opened");
    PumiceSource source = {.module = {text, fread(text, 1, kMaxBytes, file)},
                           .arch = mlirStringRefCreateFromCString(job->arch)};
    fclose(file);
    PumiceCompiled *compiled;
    if (pumiceCompile(&source, &compiled) ||
        pumiceExplain(&source, false, addToHash, &job->hash))
      fail(*path, pumiceLaunchGetError());
    addToHash(pumiceCompiledGetCode(compiled), &job->hash);
    pumiceCompiledDestroy(compiled);
  }
  free(text);
  return NULL;
}

int main(int count, char **words) {
  static const char *const archs[kNumThreads] = {
      "gfx90a",  "gfx942",  "gfx950",  "gfx1030",
      "gfx1100", "gfx1201", "gfx1250", "sm_90a"};
  if (count < 2)
    fail(words[0], "name some modules");
  // The threads go first, so that they also race to set LLVM up.
  Job jobs[kNumThreads];
  pthread_t threads[kNumThreads];
  for (int i = 0; i < kNumThreads; ++i) {
    jobs[i] = (Job){archs[i], words + 1, 0};
    if (pthread_create(&threads[i], NULL, runJob, &jobs[i]))
      fail(archs[i], "no thread could be started");
  }
  for (int i = 0; i < kNumThreads; ++i)
    pthread_join(threads[i], NULL);
  for (int i = 0; i < kNumThreads; ++i) {
    Job alone = {archs[i], words + 1, 0};
    runJob(&alone);
    if (alone.hash != jobs[i].hash)
      fail(archs[i], "a thread among others got other results");
  }
  return 0;
}
