# librockCompiler: Pumice's C API and MLIR's own, under the name that MIGraphX
# links.

add_library(PumiceCApi OBJECT
  lib/BadAlloc.cpp
  lib/Binary.cpp
  lib/Compile.cpp
  lib/Environment.cpp
  lib/Launch.cpp
  lib/Lds.cpp
  lib/MemoryGuard.cpp
  lib/Pipelines.cpp
  lib/Registration.cpp
  lib/Sizes.cpp
  lib/Status.cpp
  lib/Tuning.cpp
  lib/Types.cpp
  lib/WaveSize.cpp
)
target_include_directories(PumiceCApi PRIVATE include)
pumice_configure_target(PumiceCApi ON PumiceDevice PumiceDriver PumiceExplain)
set_source_files_properties(lib/BadAlloc.cpp PROPERTIES
  COMPILE_OPTIONS -fexceptions SKIP_PRECOMPILE_HEADERS ON)

# MLIR's C API, less the functions that lib/MemoryGuard.cpp defines.
set(replaced mlirContextDestroy mlirModuleDestroy mlirOperationDestroy
  mlirPassManagerDestroy mlirPassManagerRunOnOp)
list(TRANSFORM replaced PREPEND --weaken-symbol=)
set(mlir_c_api ${CMAKE_CURRENT_BINARY_DIR}/libMLIRCAPIIR.a)
add_custom_command(OUTPUT ${mlir_c_api} DEPENDS ${PUMICE_MLIR_C_API}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy ${replaced} ${PUMICE_MLIR_C_API} ${mlir_c_api})

if(BUILD_FAT_LIBROCKCOMPILER)
  include(FatLibrary.cmake)
else()
  include(SharedLibrary.cmake)
endif()
add_library(Pumice::rockCompiler ALIAS rockCompiler)

# A client gets the headers of MLIR's C API, and none of LLVM's C++ ones.
find_path(PUMICE_MLIR_C_DIR mlir-c/IR.h HINTS ${MLIR_INCLUDE_DIRS} REQUIRED
  NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH)
set(mlir_headers ${CMAKE_CURRENT_BINARY_DIR}/include)
foreach(header AffineExpr AffineMap BuiltinAttributes BuiltinTypes Diagnostics IR
    IntegerSet Pass Support)
  configure_file(${PUMICE_MLIR_C_DIR}/mlir-c/${header}.h
    ${mlir_headers}/mlir-c/${header}.h COPYONLY)
endforeach()
target_include_directories(rockCompiler
  INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(rockCompiler SYSTEM
  INTERFACE $<BUILD_INTERFACE:${mlir_headers}>)

# For a project that builds Pumice as a part of itself.
if(NOT PROJECT_IS_TOP_LEVEL)
  include(${PROJECT_SOURCE_DIR}/cmake/RocMLIRTarget.cmake)
  get_directory_property(client DIRECTORY ${PROJECT_SOURCE_DIR} PARENT_DIRECTORY)
  pumice_add_rocmlir_target(${client} GLOBAL)
endif()
