// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The `pumice` command as a function, which the Python package has too.

#ifndef PUMICE_TOOLS_PUMICE_TOOL_H
#define PUMICE_TOOLS_PUMICE_TOOL_H

#include <string>
#include <vector>

namespace pumice {

/// It takes over the process, as `main` does. `self` has the words that start
/// the command in another process, unless that is this executable alone.
int runTool(int argc, const char **argv, std::vector<std::string> self = {});

} // namespace pumice

#endif // PUMICE_TOOLS_PUMICE_TOOL_H
