"""Runs Pumice's tools as a wary user would: under a memory cap, with a deadline."""

import os
import resource
import subprocess

CAP_MIB = 2000
# Not a measure of speed: it only turns a hang into a failure.
DEADLINE = 600


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (CAP_MIB << 20, CAP_MIB << 20))


def run(*words, text=b"", deadline=DEADLINE, stdin=None):
    """The exit status, standard output as bytes, and standard error."""
    environment, before = dict(os.environ), cap_memory
    # ASan reserves terabytes of addresses, so it has to keep the cap itself.
    if "ASAN_OPTIONS" in environment:
        environment["ASAN_OPTIONS"] += f":hard_rss_limit_mb={CAP_MIB}"
        before = None
    data = text.encode() if isinstance(text, str) else text
    try:
        done = subprocess.run(
            [str(word) for word in words],
            **({"stdin": stdin} if stdin else {"input": data}),
            capture_output=True,
            timeout=deadline,
            env=environment,
            preexec_fn=before,
        )
    except subprocess.TimeoutExpired:
        return None, b"", f"no answer in {deadline} s"
    return done.returncode, done.stdout, done.stderr.decode(errors="replace")


def passes(*words, **options):
    status, output, errors = run(*words, **options)
    assert status == 0, (words, status, errors[:2000])
    return output


def refuses(expected, cause, *words, **options):
    status, _, errors = run(*words, **options)
    assert status == expected and cause in errors, (words, cause, status, errors[:2000])
