// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Report.h"

#include "../Commands.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace pumice;

void Report::print(raw_ostream &os) const {
  json::OStream out(os, /*IndentSize=*/2);
  auto addStep = [&](const Step &step) {
    out.attribute("problem", step.problem);
    out.attribute("command", step.command);
    if (!step.module.empty())
      out.attribute("module", step.module);
  };
  auto addSteps = [&](StringRef key, ArrayRef<Step> steps) {
    out.attributeArray(key, [&] {
      for (const Step &step : steps)
        out.object([&] { addStep(step); });
    });
  };
  out.objectBegin();
  out.attribute("version", getVersion());
  out.attributeObject("device", [&] {
    out.attribute("kind", deviceKind);
    out.attribute("name", json::fixUTF8(device.name));
    out.attribute("arch", json::fixUTF8(device.arch));
    out.attribute("wave_size", device.waveSize);
    out.attribute("compute_units", device.computeUnits);
  });
  out.attribute("complete", stopped.empty());
  if (!stopped.empty()) {
    out.attribute("stopped", json::fixUTF8(stopped));
    addSteps("running", running);
  }
  out.attributeArray("failures", [&] {
    for (const Failure &failure : failures)
      out.object([&] {
        addStep(failure.step);
        out.attribute("outcome", failure.outcome);
        out.attribute("output", json::fixUTF8(failure.output));
      });
  });
  out.attributeArray("times", [&] {
    for (const auto &[problem, configs] : times)
      for (json::Object row : make_second_range(configs)) {
        row["problem"] = problem;
        out.value(std::move(row));
      }
  });
  addSteps("passed", passed);
  out.objectEnd();
  os << "\n";
}

void Report::summarize(raw_ostream &os) const {
  for (const auto &[problem, configs] : times)
    for (const json::Object &row : make_second_range(configs)) {
      if (row.getInteger("rank") != 1)
        continue;
      os << formatv("{0,-20}", problem);
      for (StringRef source : {"measured", "modelled", "estimated"})
        if (auto time = row.getNumber((source + "_microseconds").str()))
          os << formatv("  {0,7:F1} us {1}", *time, source);
      os << "\n";
    }
  for (const Failure &failure : failures)
    os << failure.outcome << ": " << failure.step.command << "\n";
  os << formatv("On {0}, {1} kernels were right and {2} steps failed.\n",
                device.name, passed.size(), failures.size());
}
