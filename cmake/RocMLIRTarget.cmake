# Defines rocMLIR::rockCompiler: Pumice's library, with the headers set to the
# API version in rocMLIR_API_VERSION. MIGraphX compares that for equality.

if(NOT DEFINED rocMLIR_API_VERSION)
  set(rocMLIR_API_VERSION 6)
endif()
if(NOT rocMLIR_API_VERSION MATCHES "^[4-7]$")
  message(FATAL_ERROR "rocMLIR_API_VERSION is '${rocMLIR_API_VERSION}'; set it to "
    "4, 5, 6 or 7, whichever MIGraphX's src/targets/gpu/mlir.cpp tests for")
endif()

if(NOT TARGET rocMLIR::rockCompiler)
  message(STATUS "rocMLIR is provided by Pumice, with API version "
    "${rocMLIR_API_VERSION} (set rocMLIR_API_VERSION to change it)")
  add_library(rocMLIR::rockCompiler INTERFACE IMPORTED ${pumice_target_scope})
  set_target_properties(rocMLIR::rockCompiler PROPERTIES
    INTERFACE_LINK_LIBRARIES Pumice::rockCompiler
    INTERFACE_COMPILE_DEFINITIONS
      MLIR_MIGRAPHX_DIALECT_API_VERSION=${rocMLIR_API_VERSION})
endif()
