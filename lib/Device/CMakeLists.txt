option(PUMICE_ENABLE_HIP "Launch on AMD GPUs, where HIP's library is found" ON)

add_pumice_library(PumiceDevice
  Device.cpp
  HipDevice.cpp
  HipLibrary.cpp
  SimulatedDevice.cpp

  LINK
  PumiceRuntime
  ${CMAKE_DL_LIBS}
)
set_property(SOURCE HipLibrary.cpp PROPERTY COMPILE_DEFINITIONS
  PUMICE_ENABLE_HIP=$<BOOL:${PUMICE_ENABLE_HIP}>)
