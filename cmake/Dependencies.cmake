# Finds LLVM, MLIR and the ROCm device library.

find_program(PUMICE_LLVM_CONFIG NAMES llvm-config-22 llvm-config)
if(PUMICE_LLVM_CONFIG)
  execute_process(COMMAND ${PUMICE_LLVM_CONFIG} --prefix
    OUTPUT_VARIABLE llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

# MLIR's package is located but not loaded, since it insists on a shared libMLIR.
# The LLVM beside it is the one to take: ROCm has another, without MLIR.
find_path(MLIR_DIR MLIRConfig.cmake HINTS ${llvm_prefix}
  PATH_SUFFIXES lib/cmake/mlir lib64/cmake/mlir)
if(NOT MLIR_DIR)
  message(FATAL_ERROR "Pumice needs LLVM and MLIR 22, and found no MLIR. Install "
    "them as docs/install.md says, or put their prefix in CMAKE_PREFIX_PATH")
endif()
get_filename_component(mlir_package ${MLIR_DIR} REALPATH)
get_filename_component(mlir_libraries ${mlir_package}/../.. ABSOLUTE)
get_filename_component(mlir_prefix ${mlir_libraries}/.. ABSOLUTE)
set(MLIR_INCLUDE_DIRS ${mlir_prefix}/include)

find_package(LLVM REQUIRED CONFIG PATHS ${mlir_libraries}/cmake/llvm NO_DEFAULT_PATH)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "Pumice needs LLVM 22, but found ${LLVM_VERSION} in "
    "${LLVM_DIR}; put the prefix of LLVM 22 in CMAKE_PREFIX_PATH, and configure afresh")
endif()
find_package(AMDDeviceLibs REQUIRED CONFIG HINTS ${mlir_prefix} PATHS /opt/rocm)

find_program(PUMICE_MLIR_TBLGEN mlir-tblgen HINTS ${mlir_prefix}/bin REQUIRED
  NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH)

# Defines NAME as the archives that match PATTERN. They depend on each other in
# circles, so a linker script makes one group of them.
function(pumice_import_archives name pattern)
  file(GLOB archives ${pattern})
  list(FILTER archives EXCLUDE REGEX "(CAPI|Test|TableGen|Tblgen)[^/]*$")
  if(NOT archives)
    message(FATAL_ERROR "This build needs the static libraries ${pattern}. Install "
      "them as docs/install.md says")
  endif()
  list(JOIN archives "\"\n  \"" archives)
  set(script ${PROJECT_BINARY_DIR}/${name}.ld)
  file(CONFIGURE OUTPUT ${script} CONTENT "GROUP(\n  \"@archives@\"\n)\n" @ONLY)
  add_library(${name} UNKNOWN IMPORTED)
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${script})
endfunction()

# PumiceLLVM and PumiceMLIR are each a shared library, which links faster, or the
# archives. No program may have both forms: a second copy breaks at start-up.
if(BUILD_FAT_LIBROCKCOMPILER)
  pumice_import_archives(PumiceLLVM ${LLVM_LIBRARY_DIR}/libLLVM*.a)
  target_link_libraries(PumiceLLVM INTERFACE
    $<TARGET_OBJECTS:PumiceNoCompression> PumiceNoCompression)
else()
  add_library(PumiceLLVM INTERFACE)
  target_link_libraries(PumiceLLVM INTERFACE LLVM)
endif()
# The C library is in several files before glibc 2.34.
set(PUMICE_SYSTEM_LIBRARIES pthread dl rt m)
target_link_libraries(PumiceLLVM INTERFACE ${PUMICE_SYSTEM_LIBRARIES})
if(BUILD_FAT_LIBROCKCOMPILER OR NOT EXISTS ${mlir_libraries}/libMLIR.so)
  pumice_import_archives(PumiceMLIR ${mlir_libraries}/libMLIR*.a)
else()
  add_library(PumiceMLIR SHARED IMPORTED)
  set_target_properties(PumiceMLIR PROPERTIES
    IMPORTED_LOCATION ${mlir_libraries}/libMLIR.so)
endif()
target_link_libraries(PumiceMLIR INTERFACE PumiceLLVM)
# MLIR's C API is in neither form.
set(PUMICE_MLIR_C_API ${mlir_libraries}/libMLIRCAPIIR.a)

find_program(PUMICE_CCACHE ccache)
if(PUMICE_CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Outside its depend mode, ccache preprocesses every file that it has not seen,
  # with all that the precompiled headers hold.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_DEPEND=1
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    ${PUMICE_CCACHE})
endif()
