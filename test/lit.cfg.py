# ruff: noqa: F821
"""Configuration of the lit suite; lit supplies `config`."""

import os

import lit.formats

config.name = "Pumice"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test", ".s", ".py"]
config.excludes = ["Inputs", "corpus", "lit.cfg.py"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.pumice_binary_dir, "test")

tools = [
    os.path.join(config.pumice_binary_dir, "bin"),
    config.llvm_tools_dir,
    # Where conda-forge has FileCheck and `not`.
    os.path.join(os.path.dirname(config.llvm_tools_dir), "libexec", "llvm"),
]
config.environment["PATH"] = os.pathsep.join([*tools, config.environment["PATH"]])
# For pumice_tool.py, the fuzzer's graph builder and wary.py. A folder with helpers of
# its own appends to this. lit's own `cat` and `diff` replace it for the rest of a test.
config.environment["PYTHONPATH"] = os.pathsep.join(
    os.path.join(config.pumice_source_dir, folder)
    for folder in ("utils", "utils/fuzz", "test/Inputs")
)
config.substitutions += [
    ("%corpus", os.path.join(config.test_source_root, "corpus")),
    ("%root", config.pumice_source_dir),
    # `%exits N COMMAND` passes if COMMAND exits with status N.
    ("%exits", os.path.join(config.test_source_root, "Inputs", "exits")),
]

# NumPy belongs to the Python that came with LLVM, from conda-forge or Debian,
# whichever one comes first in PATH.
pythons = [os.path.join(config.llvm_tools_dir, "python3"), "/usr/bin/python3"]
python = next(filter(os.path.exists, pythons), "python3")
config.substitutions.append(("%python", f"{python} -B"))
