cmake_minimum_required(VERSION 3.24)
project(Pumice VERSION 0.1.0 LANGUAGES C CXX)

option(PUMICE_WERROR "Treat compiler warnings as errors" OFF)
option(PUMICE_BUILD_TESTS "Build the test suite" ${PROJECT_IS_TOP_LEVEL})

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
add_subdirectory(tools)
add_subdirectory(bench)
add_subdirectory(docs)
if(PUMICE_BUILD_TESTS)
  add_subdirectory(test)
endif()
