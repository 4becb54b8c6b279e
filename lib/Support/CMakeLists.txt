add_pumice_library(PumiceSupport Error.cpp OutputFile.cpp)
