add_pumice_library(PumiceRunner MLIR
  Buffers.cpp
  Instance.cpp
  Runner.cpp
  Verify.cpp

  LINK
  PumiceDevice
  PumiceDiagnostics
  PumiceMIGraphXAnalysis
  PumiceReference
)
