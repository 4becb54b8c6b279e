// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Supervisor.h"

#include "../Commands.h"
#include "pumice/Support/Error.h"
#include "pumice/Support/InputFile.h"
#include "pumice/Support/OutputFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

#include <chrono>

using namespace llvm;
using namespace pumice;

static void printCommands(ArrayRef<CommandLine> commands, raw_ostream &os) {
  for (const CommandLine &command : commands) {
    for (const std::string &word : command) {
      sys::printArg(os, word, /*Quote=*/true);
      os << ' ';
    }
    os << '\n';
  }
}

Expected<std::vector<Ending>>
Supervisor::runSome(ArrayRef<CommandLine> commands) const {
  std::string script = folder + "/commands", log = folder + "/log";
  if (Error error = writeOutputFile(
          script, [&](raw_ostream &os) { printCommands(commands, os); }))
    return error;
  // A redirection does not shorten a file.
  if (Error error = writeOutputFile(log, ""))
    return error;

  std::string tool = getOwnCommand().front(), problem;
  auto words = to_vector_of<StringRef>(getOwnCommand());
  words.push_back("batch");
  bool didNotStart = false;
  auto start = std::chrono::steady_clock::now();
  int status = sys::ExecuteAndWait(tool, words, std::nullopt,
                                   {script, log, log}, seconds,
                                   /*MemoryLimit=*/0, &problem, &didNotStart);
  if (didNotStart)
    return unavailable("cannot start '" + tool + "': " + problem);
  bool isLate = status < 0 && std::chrono::steady_clock::now() - start >=
                                  std::chrono::seconds(seconds);
  auto printed = readInputFile(log, "log", /*maxMiB=*/64);
  if (!printed)
    return printed.takeError();

  std::vector<Ending> endings;
  StringRef rest = (*printed)->getBuffer();
  while (endings.size() < commands.size() && rest.contains(kBatchStatus)) {
    auto [output, after] = rest.split(kBatchStatus);
    Ending &ending =
        endings.emplace_back(Ending::Kind::Exited, 1, output.str());
    after.consumeInteger(10, ending.status);
    if (!ending.isGood())
      return endings;
    rest = after.split('\n').second;
  }
  // The commands before may have taken most of the time.
  if (endings.size() < commands.size() && (!isLate || endings.empty()))
    endings.emplace_back(isLate ? Ending::Kind::Hung : Ending::Kind::Crashed,
                         status, (rest + problem).str());
  return endings;
}
