add_pumice_executable(pumice-opt MLIR
  pumice-opt.cpp

  LINK
  PumiceDriver
)
