// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "mlir-c/Dialect/Rock.h"

#include "Environment.h"
#include "MemoryGuard.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Verifier.h"
#include "pumice/Dialect/MIGraphX/IR/MIGraphX.h"
#include "pumice/Driver/Fit.h"
#include "pumice/Schedule/TuningSpace.h"
#include "llvm/ADT/StringMap.h"

#include <mutex>

using namespace pumice;

namespace {
using Space = SmallVector<PerfConfig>;

struct Table {
  struct Entry {
    std::string config;
    float time;
  };
  std::mutex mutex;
  llvm::StringMap<Entry> entries;
};
} // namespace

DEFINE_C_API_PTR_METHODS(MlirRockTuningSpace, Space)
DEFINE_C_API_PTR_METHODS(MlirRockTuningParam, std::string)
DEFINE_C_API_PTR_METHODS(MlirRockTuningTable, Table)

static size_t copyOut(StringRef text, char *buffer, size_t length) {
  if (buffer)
    std::fill(llvm::copy(text.take_front(length), buffer), buffer + length, 0);
  return text.size();
}

/// The function with a contraction, before or after the high-level pipeline.
static func::FuncOp findTunable(MlirModule module) {
  if (!module.ptr)
    return {};
  for (auto function : unwrap(module).getOps<func::FuncOp>())
    for (Operation &op : function.getOps())
      if (isa<rock::ContractOp, rock::AttentionOp>(op) ||
          op.hasTrait<migraphx::Contraction>())
        return function;
  return {};
}

static FailureOr<Kernel> getKernel(MlirModule module) {
  func::FuncOp function = findTunable(module);
  if (!function || failed(verify(function)))
    return failure();
  return Kernel::get(function);
}

static std::optional<std::string> getKey(MlirModule module) {
  std::optional<std::string> key;
  if (module.ptr)
    guardMemory(unwrap(module), [&] {
      if (FailureOr<Kernel> kernel = getKernel(module); succeeded(kernel))
        key = getTuningKey(*kernel);
    });
  return key;
}

/// `arch TAB CUs TAB problem`, which is how MIGraphX keys its tables.
static std::string dropChiplets(StringRef key) {
  auto [machine, problem] = key.rsplit('\t');
  return (machine.rsplit('\t').first + "\t" + problem).str();
}

/// The key that this thread has just missed, if MIGraphX is logging misses. It
/// then asks for the key and logs its third field as the problem. Other keys
/// go to its problem cache, and have to keep their four fields.
static thread_local std::string missedKey;

//===----------------------------------------------------------------------===//
// Spaces and their entries
//===----------------------------------------------------------------------===//

MlirRockTuningSpace mlirRockTuningSpaceCreate(MlirModule module,
                                              RocmlirTuningParamSetKind kind) {
  SpaceKind which = kind == RocmlirTuningParamSetKindQuick ? SpaceKind::Quick
                    : kind == RocmlirTuningParamSetKindFull
                        ? SpaceKind::Full
                        : SpaceKind::Exhaustive;
  if (!module.ptr)
    return wrap(new Space);
  // A null space has no entries.
  Space *space = nullptr;
  guardMemory(unwrap(module), [&] {
    OwningOpRef<ModuleOp> copy = copyForQuery(unwrap(module));
    FailureOr<Kernel> kernel = getKernel(wrap(*copy));
    space =
        failed(kernel) ? new Space : new Space(getTuningSpace(*kernel, which));
  });
  return wrap(space);
}

void mlirRockTuningSpaceDestroy(MlirRockTuningSpace space) {
  delete unwrap(space);
}

unsigned mlirRockTuningGetNumParams(MlirRockTuningSpace space) {
  return space.ptr ? unwrap(space)->size() : 0;
}

MlirRockTuningParam mlirRockTuningParamCreate() {
  return wrap(new std::string);
}

void mlirRockTuningParamDestroy(MlirRockTuningParam param) {
  delete unwrap(param);
}

bool mlirRockTuningParamGet(MlirRockTuningSpace space, unsigned pos,
                            MlirRockTuningParam param) {
  if (!param.ptr || pos >= mlirRockTuningGetNumParams(space))
    return false;
  *unwrap(param) = (*unwrap(space))[pos].str();
  return true;
}

size_t mlirRockTuningParamToString(MlirRockTuningParam param, char *buf,
                                   size_t bufLen) {
  return copyOut(param.ptr ? StringRef(*unwrap(param)) : "", buf, bufLen);
}

RocmlirSplitKSelectionLikelihood mlirIsSplitKFaster(int64_t, int64_t, int64_t,
                                                    int64_t, int64_t,
                                                    RocmlirTuningParamSetKind) {
  return never;
}

//===----------------------------------------------------------------------===//
// A module's key and config
//===----------------------------------------------------------------------===//

size_t mlirRockTuningGetKey(MlirModule module, char *buf, size_t bufLen) {
  std::optional<std::string> key = getKey(module);
  if (!key)
    return SIZE_MAX;
  size_t size =
      copyOut(missedKey == *key ? dropChiplets(*key) : *key, buf, bufLen);
  // A caller that only learns the size asks again for the same key.
  if (buf && size <= bufLen)
    missedKey.clear();
  return size;
}

bool mlirRockTuningSetFromStr(MlirModule module, MlirStringRef perfConfig) {
  func::FuncOp function = findTunable(module);
  if (!function)
    return false;
  function->setAttr(rock::kPerfConfigAttr,
                    StringAttr::get(function.getContext(), unwrap(perfConfig)));
  return true;
}

bool mlirRockTuningSetParam(MlirModule module, MlirRockTuningParam param) {
  return param.ptr &&
         mlirRockTuningSetFromStr(module, wrap(StringRef(*unwrap(param))));
}

bool mlirIsModuleFusible(MlirModule module, MlirStringRef perfConfig) {
  bool isFusible = false;
  if (module.ptr)
    guardMemory(unwrap(module), [&] {
      isFusible =
          compilesWith(*copyForQuery(unwrap(module)), unwrap(perfConfig));
    });
  return isFusible;
}

//===----------------------------------------------------------------------===//
// Tables
//===----------------------------------------------------------------------===//

MlirRockTuningTable mlirRockTuningTableCreate() { return wrap(new Table); }

void mlirRockTuningTableDestroy(MlirRockTuningTable table) {
  delete unwrap(table);
}

bool mlirRockTuningUpdateTable(MlirRockTuningTable table, MlirStringRef key,
                               MlirStringRef perfConfig, float time) {
  // Clients pass on the fields of a file as they find them.
  StringRef problem = unwrap(key), config = unwrap(perfConfig).trim();
  problem.consume_front("\xef\xbb\xbf");
  problem = problem.trim();
  if (!table.ptr || problem.empty() || config.empty() || std::isnan(time))
    return false;
  std::scoped_lock lock(unwrap(table)->mutex);
  auto [entry, isNew] = unwrap(table)->entries.try_emplace(problem);
  if (!isNew && entry->second.time <= time)
    return false;
  entry->second = {config.str(), time};
  return true;
}

bool mlirRockTuningSetFromTable(MlirRockTuningTable table, MlirModule module) {
  std::optional<std::string> key = getKey(module);
  if (!table.ptr || !key)
    return false;
  std::scoped_lock lock(unwrap(table)->mutex);
  const llvm::StringMap<Table::Entry> &entries = unwrap(table)->entries;
  for (const std::string &spelling : {*key, dropChiplets(*key)})
    if (auto entry = entries.find(spelling); entry != entries.end())
      return mlirRockTuningSetFromStr(module,
                                      wrap(StringRef(entry->second.config)));
  if (const char *log = std::getenv("MIGRAPHX_MLIR_TUNING_CFG"); log && *log)
    missedKey = *key;
  return false;
}
