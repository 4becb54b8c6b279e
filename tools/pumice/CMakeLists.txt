# Objects, since each command registers itself.
add_library(PumiceCommands OBJECT
  Batch.cpp
  Commands.cpp
  Compile.cpp
  DeviceFlag.cpp
  Explain.cpp
  Gen.cpp
  ModuleFlags.cpp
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
)
pumice_configure_target(PumiceCommands ON
  PumiceExplain
  PumiceGenerator
  PumiceDriver
  PumiceRunner
  PumiceRuntime
  PumiceSupport
)
set_property(SOURCE Commands.cpp PROPERTY COMPILE_DEFINITIONS
  PUMICE_VERSION="${PROJECT_VERSION}")

add_pumice_executable(pumice Main.cpp LINK PumiceCommands)
