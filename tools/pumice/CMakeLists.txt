add_pumice_executable(pumice MLIR
  Main.cpp
  Sim.cpp

  LINK
  PumiceRuntime
  PumiceSupport
)
set_property(SOURCE Main.cpp PROPERTY COMPILE_DEFINITIONS
  PUMICE_VERSION="${PROJECT_VERSION}")
