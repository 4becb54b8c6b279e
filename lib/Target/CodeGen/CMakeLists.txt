add_pumice_library(PumiceCodeGen PCH CodeGen.h
  BackendPasses.cpp
  CodeGen.cpp
  DeviceLibrary.cpp
  Errata/Allocation.cpp
  Errata/DualIssue.cpp
  Errata/EntryAndExit.cpp
  Errata/ExecOverwrite.cpp
  Errata/Instruction.cpp
  Errata/Operands.cpp
  Errata/Phis.cpp
  Errata/WaitStateRules.cpp
  Errata/WaitStates.cpp
  Link.cpp
  Pairing.cpp
  Ptx.cpp
  RegisterUse.cpp

  LINK
  PumiceTarget
)

get_target_property(ocml_path ocml IMPORTED_LOCATION)
set_source_files_properties(DeviceLibrary.cpp PROPERTIES
  COMPILE_DEFINITIONS PUMICE_OCML_PATH="${ocml_path}" OBJECT_DEPENDS ${ocml_path})
