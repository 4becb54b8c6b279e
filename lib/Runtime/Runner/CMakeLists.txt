add_pumice_library(PumiceRunner MLIR
  Buffers.cpp
  Runner.cpp
  Verify.cpp

  LINK
  PumiceDevice
  PumiceReference
)
