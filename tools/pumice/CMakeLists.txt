add_pumice_executable(pumice MLIR
  Compile.cpp
  DeviceFlag.cpp
  Explain.cpp
  Main.cpp
  ModuleInput.cpp
  Run.cpp
  Sim.cpp
  Targets.cpp
  Tune.cpp

  LINK
  PumiceExplain
  PumicePipelines
  PumiceRunner
  PumiceRuntime
  PumiceSupport
)
set_property(SOURCE Main.cpp PROPERTY COMPILE_DEFINITIONS
  PUMICE_VERSION="${PROJECT_VERSION}")
