"""Runs a command as a wary user would: under a memory cap, with a deadline."""

import os
import resource

import pumice_tool

CAP_MIB = 2000
# Not a measure of speed: it only turns a hang into a failure.
DEADLINE = 600


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (CAP_MIB << 20, CAP_MIB << 20))


def attempt(*command, deadline=DEADLINE, **options):
    # ASan reserves terabytes of addresses, so it has to keep the cap itself.
    if (asan := os.environ.get("ASAN_OPTIONS")) is not None:
        capped = {"ASAN_OPTIONS": f"{asan}:hard_rss_limit_mb={CAP_MIB}"}
        options["env"] = os.environ | capped
    else:
        options["preexec_fn"] = cap_memory
    return pumice_tool.attempt(*command, deadline=deadline, **options)


def passes(*command, **options):
    """Standard output, as bytes."""
    return attempt(*command, **options).check().data


def refuses(status, cause, *command, **options):
    attempt(*command, **options).check(status, cause)
