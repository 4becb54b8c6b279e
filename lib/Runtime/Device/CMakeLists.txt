option(PUMICE_ENABLE_HIP "Launch on AMD GPUs, where HIP's library is found" ON)

add_pumice_library(PumiceDevice
  CudaDriver.cpp
  CudaLibrary.cpp
  Device.cpp
  GpuDevice.cpp
  HipDriver.cpp
  HipLibrary.cpp
  SimulatedDevice.cpp

  LINK
  PumiceRuntime
  ${CMAKE_DL_LIBS}
)
set_property(SOURCE HipLibrary.cpp PROPERTY COMPILE_DEFINITIONS
  PUMICE_ENABLE_HIP=$<BOOL:${PUMICE_ENABLE_HIP}>)
# Our headers spell the drivers' enums and handles as the plain types that they are
# passed as, which UBSan would take for calls through a wrong pointer.
if(PUMICE_SANITIZE)
  set_property(SOURCE CudaDriver.cpp GpuDevice.cpp HipDriver.cpp
    PROPERTY COMPILE_OPTIONS -fno-sanitize=function)
endif()
