add_pumice_library(PumiceBackend MLIR
  AmdBackend.cpp
  Backend.cpp
  HopperBackend.cpp

  LINK
  PumiceThread
  PumiceTile
)
