# Finds LLVM, MLIR and the ROCm device library.

find_program(PUMICE_LLVM_CONFIG NAMES llvm-config-22 llvm-config)
if(PUMICE_LLVM_CONFIG)
  execute_process(COMMAND ${PUMICE_LLVM_CONFIG} --prefix
    OUTPUT_VARIABLE llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND CMAKE_PREFIX_PATH ${llvm_prefix})
endif()

find_package(MLIR REQUIRED CONFIG)
find_package(AMDDeviceLibs REQUIRED CONFIG)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "Pumice needs LLVM 22, but found ${LLVM_VERSION} in "
    "${LLVM_DIR}; put the prefix of LLVM 22 in CMAKE_PREFIX_PATH")
endif()

find_program(PUMICE_MLIR_TBLGEN mlir-tblgen HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

find_program(PUMICE_CCACHE ccache)
if(PUMICE_CCACHE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    ${PUMICE_CCACHE})
endif()
