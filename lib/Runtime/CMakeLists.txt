add_pumice_library(PumiceRuntime
  DataType.cpp
  LaunchFile.cpp
  Npy.cpp

  LINK
  PumiceSupport
)
