pumice_tablegen(Conversion/Passes.td
  Passes.h.inc "-gen-pass-decls -name Conversion")

add_subdirectory(MIGraphXToRock)
add_subdirectory(RockToTile)
add_subdirectory(TileToThread)
add_subdirectory(ThreadToBinary)
