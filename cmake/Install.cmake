# What `cmake --install` installs, and what `cpack` makes of it.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

if(BUILD_FAT_LIBROCKCOMPILER)
  set(tools pumice)
  set_target_properties(pumice-opt PROPERTIES EXCLUDE_FROM_ALL ON)
  # The tool goes to systems whose C++ library is older than the toolchain's.
  include(CheckLinkerFlag)
  check_linker_flag(CXX -static-libstdc++ PUMICE_HAS_STATIC_LIBSTDCXX)
  if(PUMICE_HAS_STATIC_LIBSTDCXX)
    target_link_options(pumice PRIVATE -static-libstdc++)
  endif()
else()
  set(tools pumice pumice-opt)
  # libMLIR lies outside the loader's path. Nothing else is found by its path, so
  # an install can be moved.
  set_target_properties(rockCompiler ${tools} PROPERTIES
    INSTALL_RPATH ${LLVM_LIBRARY_DIR})
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME tool)
install(TARGETS ${tools} EXPORT Pumice)
if(BUILD_FAT_LIBROCKCOMPILER)
  # conda-forge's clang adds its own folder to the search path.
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_BINDIR
    BASE_DIRECTORY "\${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE folder)
  install(CODE "file(RPATH_REMOVE FILE \"\$ENV{DESTDIR}${folder}/pumice\")")
endif()
set(manual ${CMAKE_INSTALL_DATADIR}/doc/pumice)
install(FILES LICENSE DESTINATION ${manual} RENAME copyright)
# The manual links to these under the names that they have in the source tree.
install(FILES README.md LICENSE DESTINATION ${manual})
install(FILES bench/peer/README.md DESTINATION ${manual}/bench/peer)
install(DIRECTORY docs examples DESTINATION ${manual} PATTERN CMakeLists.txt EXCLUDE)

# The binaries hold ocml, whose licence must go with them.
find_file(PUMICE_OCML_LICENSE NAMES ROCm-Device-Libs/LICENSE.TXT rocm-device-libs/copyright
  HINTS ${AMD_DEVICE_LIBS_PREFIX}/share/doc PATHS /usr/share/doc NO_CMAKE_PATH)
if(PUMICE_OCML_LICENSE)
  install(FILES ${PUMICE_OCML_LICENSE} DESTINATION ${manual} RENAME copyright-ocml)
else()
  message(WARNING "The licence of rocm-device-libs will not be installed. Before "
    "you pass the binaries on, name its file in PUMICE_OCML_LICENSE")
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/rocmlir)
set(packages ${CMAKE_INSTALL_LIBDIR}/cmake)
install(TARGETS rockCompiler EXPORT Pumice INCLUDES DESTINATION ${headers})
install(DIRECTORY capi/include/ ${PROJECT_BINARY_DIR}/capi/include/
  DESTINATION ${headers})

install(EXPORT Pumice NAMESPACE Pumice:: FILE PumiceConfig.cmake
  DESTINATION ${packages}/Pumice)
write_basic_package_version_file(PumiceConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/PumiceConfigVersion.cmake
  DESTINATION ${packages}/Pumice)

# The version is that of the rocMLIR package that Pumice stands in for.
write_basic_package_version_file(rocMLIRConfigVersion.cmake VERSION 2.0.0
  COMPATIBILITY AnyNewerVersion)
install(FILES cmake/rocMLIRConfig.cmake cmake/RocMLIRTarget.cmake
  ${PROJECT_BINARY_DIR}/rocMLIRConfigVersion.cmake DESTINATION ${packages}/rocMLIR)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_PACKAGE_NAME pumice)
  set(CPACK_PACKAGE_CONTACT "The Pumice project")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Kernel compiler for AMD GPUs")
  set(CPACK_PACKAGE_DESCRIPTION "Compiles the fused gemms, convolutions and attentions
of MIGraphX to code objects, as a drop-in for librockCompiler.")
  set(CPACK_STRIP_FILES ON)
  if(BUILD_FAT_LIBROCKCOMPILER)
    # The library would more than double it.
    set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} tool /)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
  else()
    set(CPACK_GENERATOR DEB)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  endif()
  include(CPack)
endif()
