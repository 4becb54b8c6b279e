add_pumice_library(PumiceSupport
  DataType.cpp
  Error.cpp
  Formula.cpp
  InputFile.cpp
  MemoryBudget.cpp
  Npy.cpp
  OutputFile.cpp
  Overlap.cpp
)
add_pumice_library(PumiceDiagnostics MLIR Diagnostics.cpp LINK PumiceSupport)

add_subdirectory(NoCompression)
