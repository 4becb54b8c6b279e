// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the clients of the launch API share.

#ifndef PUMICE_TEST_DEVICE_CLIENT_H
#define PUMICE_TEST_DEVICE_CLIENT_H

#include "pumice-c/Launch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline int show(const char *call, int status) {
  const char *name = status == 0          ? "ok"
                     : status == -ENOSYS  ? "ENOSYS"
                     : status == -ENOTSUP ? "ENOTSUP"
                     : status == -EINVAL  ? "EINVAL"
                                          : "UNKNOWN";
  printf("%s: %s %s\n", call, name, pumiceLaunchGetError());
  return status;
}

static inline size_t readFile(const char *path, char *to, size_t room) {
  FILE *file = fopen(path, "rb");
  size_t size = file ? fread(to, 1, room - 1, file) : 0;
  if (!file || !feof(file) || fclose(file) != 0)
    abort();
  return size;
}

#endif // PUMICE_TEST_DEVICE_CLIENT_H
