# The stand-in for HIP's library is built against HIP's own header.
find_path(PUMICE_HIP_INCLUDE_DIR hip/hip_runtime_api.h PATHS /opt/rocm/include)
if(PUMICE_HIP_INCLUDE_DIR AND PUMICE_ENABLE_HIP)
  add_library(PumiceStandInHip MODULE Inputs/StandInHip.cpp)
  pumice_configure_target(PumiceStandInHip OFF PumiceSimulator PumiceSupport)
  target_include_directories(PumiceStandInHip PRIVATE ${PROJECT_SOURCE_DIR}/lib/Runtime/Device)
  target_include_directories(PumiceStandInHip SYSTEM PRIVATE ${PUMICE_HIP_INCLUDE_DIR})
  target_compile_definitions(PumiceStandInHip PRIVATE __HIP_PLATFORM_AMD__)
  target_link_options(PumiceStandInHip PRIVATE LINKER:--exclude-libs,ALL
    LINKER:-soname,libamdhip64.so.6)
  set_target_properties(PumiceStandInHip PROPERTIES OUTPUT_NAME amdhip64
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stand-in)
  add_dependencies(pumice-test-depends PumiceStandInHip)
endif()

add_library(PumiceStandInCuda MODULE Inputs/StandInCuda.cpp)
pumice_configure_target(PumiceStandInCuda OFF PumiceSupport)
target_include_directories(PumiceStandInCuda PRIVATE ${PROJECT_SOURCE_DIR}/lib/Runtime/Device)
set_target_properties(PumiceStandInCuda PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stand-in)

foreach(client enqueue-client launch-client threads-client)
  add_executable(${client} Inputs/${client}.c)
  target_link_libraries(${client} PRIVATE rockCompiler -pthread ${CMAKE_DL_LIBS})
  target_compile_options(${client} PRIVATE -Wall -Wextra
    $<$<BOOL:${PUMICE_WERROR}>:-Werror>)
endforeach()

# What PUMICE_ENABLE_HIP=OFF builds: this object stands before the archive's.
add_pumice_executable(launch-client-without-hip
  Inputs/launch-client.c
  ${PROJECT_SOURCE_DIR}/capi/lib/Launch.cpp
  ${PROJECT_SOURCE_DIR}/lib/Runtime/Device/HipLibrary.cpp

  LINK
  PumiceDevice
)
target_compile_definitions(launch-client-without-hip PRIVATE PUMICE_ENABLE_HIP=0)
target_include_directories(launch-client-without-hip PRIVATE
  ${PROJECT_SOURCE_DIR}/capi/include)
add_dependencies(pumice-test-depends enqueue-client launch-client
  launch-client-without-hip threads-client PumiceStandInCuda)
