add_pumice_library(PumiceRuntime
  DataType.cpp
  LaunchFile.cpp
  MemoryBudget.cpp
  Npy.cpp
  SimulatedLaunch.cpp

  LINK
  PumiceSimulator
  PumiceSupport
)
