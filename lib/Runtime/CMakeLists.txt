add_pumice_library(PumiceRuntime
  LaunchFile.cpp
  SimulatedLaunch.cpp
  SizeRules.cpp
  SizeRulesJson.cpp

  LINK
  PumiceSimulator
  PumiceSupport
)

add_subdirectory(Device)
add_subdirectory(Runner)
