add_pumice_library(PumiceSupport
  DataType.cpp
  Error.cpp
  InputFile.cpp
  MemoryBudget.cpp
  Npy.cpp
  OutputFile.cpp
)
add_pumice_library(PumiceDiagnostics MLIR Diagnostics.cpp LINK PumiceSupport)

add_subdirectory(NoCompression)
