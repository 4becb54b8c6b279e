#!/bin/sh
# Usage: corpus.sh FOLDER FLAG... Verifies each module of FOLDER with the flags.
folder=$1 status=0
shift
for module in "$folder"/*.mlir; do
  if ! log=$(pumice run "$module" --verify "$@" 2>&1); then
    printf '%s\n%s\n' "FAILED: $module" "$log" >&2
    status=1
  fi
done
exit $status
