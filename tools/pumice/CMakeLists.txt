add_pumice_executable(pumice MLIR
  Batch.cpp
  Compile.cpp
  DeviceFlag.cpp
  Explain.cpp
  Gen.cpp
  Main.cpp
  ModuleInput.cpp
  ProgressBar.cpp
  Run.cpp
  Selftest/Problems.cpp
  Selftest/Report.cpp
  Selftest/Selftest.cpp
  Selftest/Supervisor.cpp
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
