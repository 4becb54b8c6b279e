# What `cmake --install` installs, and the Debian package of it.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# libMLIR lies outside the loader's path. Nothing else is found by its path, so
# an install can be moved.
set(installed rockCompiler pumice pumice-opt)
set_target_properties(${installed} PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR})

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/rocmlir)
set(packages ${CMAKE_INSTALL_LIBDIR}/cmake)
install(TARGETS ${installed} EXPORT Pumice INCLUDES DESTINATION ${headers})
install(DIRECTORY capi/include/ ${PROJECT_BINARY_DIR}/capi/include/
  DESTINATION ${headers})
set(manual ${CMAKE_INSTALL_DATADIR}/doc/pumice)
install(FILES LICENSE DESTINATION ${manual} RENAME copyright)
install(FILES README.md DESTINATION ${manual})
install(DIRECTORY docs examples DESTINATION ${manual} PATTERN CMakeLists.txt EXCLUDE)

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
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME pumice)
  set(CPACK_PACKAGE_CONTACT "The Pumice project")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Kernel compiler for AMD GPUs")
  set(CPACK_PACKAGE_DESCRIPTION "Compiles the fused gemms, convolutions and attentions
of MIGraphX to code objects, as a drop-in for librockCompiler.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()
