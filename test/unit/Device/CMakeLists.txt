# From source, since librockCompiler holds a copy of the dialects of its own.
set(capi ${PROJECT_SOURCE_DIR}/capi)
add_pumice_unit_test(DeviceTests MLIR
  LaunchTest.cpp ${capi}/lib/Launch.cpp ${capi}/lib/WaveSize.cpp
  LINK PumiceDriver PumiceRunner)
target_include_directories(DeviceTests PRIVATE ${capi}/include)
set_property(SOURCE LaunchTest.cpp PROPERTY COMPILE_DEFINITIONS
  PUMICE_TESTS="${PROJECT_SOURCE_DIR}/test")
