// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The selftest's report. docs/selftest.md gives its format.

#ifndef PUMICE_TOOLS_PUMICE_SELFTEST_REPORT_H
#define PUMICE_TOOLS_PUMICE_SELFTEST_REPORT_H

#include "pumice/Runtime/Device/Device.h"
#include "llvm/Support/JSON.h"

#include <map>

namespace pumice {

struct Report {
  /// One command, on a module that is saved under its problem's name.
  struct Step {
    std::string problem, command;
    /// Its text, unless the step has passed.
    std::string module;
  };
  struct Failure {
    Step step;
    llvm::StringRef outcome;
    std::string output;
  };

  std::string deviceKind;
  DeviceInfo device;
  /// Why it is not complete, if it is not.
  std::string stopped = {};
  /// What was started last. Only a report that is not complete has any.
  std::vector<Step> running = {};
  std::vector<Step> passed = {};
  std::vector<Failure> failures = {};
  /// For each problem and config, what `pumice tune --json` says of it.
  std::map<std::string, std::map<std::string, llvm::json::Object>> times = {};

  void print(llvm::raw_ostream &os) const;
  /// For a person to read.
  void summarize(llvm::raw_ostream &os) const;
};

} // namespace pumice

#endif // PUMICE_TOOLS_PUMICE_SELFTEST_REPORT_H
