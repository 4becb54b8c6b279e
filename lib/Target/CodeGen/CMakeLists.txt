add_pumice_library(PumiceCodeGen
  CodeGen.cpp
  DeviceLibrary.cpp
  Link.cpp
  Ptx.cpp
  RegisterUse.cpp

  LINK
  PumiceTarget
)

get_target_property(ocml_path ocml IMPORTED_LOCATION)
set_source_files_properties(DeviceLibrary.cpp PROPERTIES
  COMPILE_DEFINITIONS PUMICE_OCML_PATH="${ocml_path}" OBJECT_DEPENDS ${ocml_path})
