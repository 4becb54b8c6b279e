add_pumice_library(PumiceBackend MLIR
  AmdBackend.cpp
  Backend.cpp
  HopperAsync.cpp
  HopperBackend.cpp

  LINK
  PumiceThread
  PumiceTile
)
