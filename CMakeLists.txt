cmake_minimum_required(VERSION 3.24)
project(Pumice VERSION 0.1.0 LANGUAGES C CXX)

option(PUMICE_WERROR "Treat compiler warnings as errors" OFF)
option(PUMICE_SANITIZE "Build with ASan and UBSan, and link libFuzzer" OFF)
option(PUMICE_SANITIZE_THREADS "Build with ThreadSanitizer instead" OFF)
# The name is rocMLIR's, and MIGraphX's requirements.txt sets it.
option(BUILD_FAT_LIBROCKCOMPILER
  "Build a static library and a tool that have LLVM and MLIR inside them" OFF)
set(PUMICE_PYTHON "" CACHE FILEPATH "A Python with nanobind, to build the package for")
# The suite runs in an ordinary build, and makes a self-contained one from that.
include(CMakeDependentOption)
cmake_dependent_option(PUMICE_BUILD_TESTS "Build the test suite"
  ${PROJECT_IS_TOP_LEVEL} "NOT BUILD_FAT_LIBROCKCOMPILER" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(cmake/Dependencies.cmake)
include(cmake/AddPumice.cmake)

add_subdirectory(lib)
add_subdirectory(capi)
add_subdirectory(tools)
add_subdirectory(bench)
add_subdirectory(docs)
include(cmake/Install.cmake)
if(SKBUILD OR PUMICE_PYTHON)
  add_subdirectory(python)
endif()
if(PUMICE_BUILD_TESTS)
  add_subdirectory(test)
endif()
