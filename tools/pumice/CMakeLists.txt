add_pumice_executable(pumice MLIR
  Compile.cpp
  DeviceFlag.cpp
  Explain.cpp
  Gen.cpp
  Main.cpp
  ModuleInput.cpp
  ProgressBar.cpp
  Run.cpp
  Sim.cpp
  Targets.cpp
  Tune.cpp
  WaitStates.cpp

  LINK
  PumiceExplain
  PumiceGenerator
  PumiceDriver
  PumiceRunner
  PumiceRuntime
  PumiceSupport
)
set_property(SOURCE Main.cpp PROPERTY COMPILE_DEFINITIONS
  PUMICE_VERSION="${PROJECT_VERSION}")
