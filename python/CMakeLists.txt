# The extension of the Python package. It holds the C API and the `pumice`
# command, so that a wheel has one copy of LLVM.

if(NOT SKBUILD)
  set(Python_EXECUTABLE ${PUMICE_PYTHON})
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
  OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 2 CONFIG REQUIRED)

nanobind_add_module(PumicePython STABLE_ABI NB_SUPPRESS_WARNINGS NOSTRIP Bindings.cpp)
target_include_directories(PumicePython PRIVATE
  ${PROJECT_SOURCE_DIR}/capi/include ${PROJECT_SOURCE_DIR}/tools/pumice)
target_include_directories(PumicePython SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/capi/include)
target_compile_definitions(PumicePython PRIVATE PUMICE_VERSION="${PROJECT_VERSION}")
target_compile_options(PumicePython PRIVATE -O2 -Wall -Wextra
  $<$<BOOL:${PUMICE_WERROR}>:-Werror>)
# The compiler's own flags forbid the exceptions that nanobind needs.
target_link_libraries(PumicePython PRIVATE $<LINK_ONLY:PumiceCApi>
  $<LINK_ONLY:PumiceCommands>)
target_sources(PumicePython PRIVATE
  $<TARGET_OBJECTS:PumiceCApi> $<TARGET_OBJECTS:PumiceCommands>)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(PumicePython PRIVATE LINKER:--version-script=${exports}
  LINKER:-z,nodelete)
set_target_properties(PumicePython PROPERTIES OUTPUT_NAME _core LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/pumice)

if(SKBUILD)
  # Loading the system's C++ library would break a PyTorch that needs a newer one.
  target_link_options(PumicePython PRIVATE -static-libstdc++ -static-libgcc -s)
  install(TARGETS PumicePython DESTINATION pumice COMPONENT python)
  # The extension holds ocml, whose licence must go with it.
  if(PUMICE_OCML_LICENSE)
    install(FILES ${PUMICE_OCML_LICENSE} DESTINATION ${SKBUILD_METADATA_DIR}/licenses
      RENAME LICENSE-ocml COMPONENT python)
  endif()
  return()
endif()

# Here LLVM is shared, so it is that Python's C++ library that must be found.
cmake_path(SET libraries NORMALIZE ${Python_STDLIB}/..)
set_target_properties(PumicePython PROPERTIES BUILD_RPATH ${libraries})

# With this folder in PYTHONPATH, the package is as if installed.
file(GLOB entries CONFIGURE_DEPENDS pumice/*)
foreach(entry IN LISTS entries)
  cmake_path(GET entry FILENAME name)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/pumice)
  file(CREATE_LINK ${entry} ${CMAKE_CURRENT_BINARY_DIR}/pumice/${name} SYMBOLIC)
endforeach()
file(CONFIGURE OUTPUT pumice.dist-info/METADATA
  CONTENT "Name: pumice\nVersion: ${PROJECT_VERSION}\n")
file(CONFIGURE OUTPUT pumice.dist-info/entry_points.txt
  CONTENT "[torch_dynamo_backends]\npumice = pumice.torch:backend\n")
