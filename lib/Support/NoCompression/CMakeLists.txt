# A part of PumiceLLVM in its static form, so it cannot link that itself.
add_library(PumiceNoCompression OBJECT NoCompression.cpp)
target_link_libraries(PumiceNoCompression PRIVATE PumiceFlags)
