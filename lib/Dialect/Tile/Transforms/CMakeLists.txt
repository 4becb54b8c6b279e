pumice_tablegen(Dialect/Tile/Transforms/Passes.td
  Passes.h.inc "-gen-pass-decls -name Tile")

add_pumice_library(PumiceTileTransforms MLIR
  AnchorLayouts.cpp
  AssignLayouts.cpp
  AssignRoles.cpp
  AsyncDots.cpp
  DirectCopies.cpp
  HoistInvariants.cpp
  InsertBarriers.cpp
  LayoutChoices.cpp
  LayoutRemarks.cpp
  LowerBufferRsrc.cpp
  LowerReductions.cpp
  NarrowArithmetic.cpp
  NarrowLoads.cpp
  NarrowRows.cpp
  PingPong.cpp
  Pipeline.cpp
  PlanLds.cpp
  Remarks.cpp
  RemoveLayoutConversions.cpp
  StageThroughLds.cpp
  Utils.cpp

  LINK
  PumiceTile
)
