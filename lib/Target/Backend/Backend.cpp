// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What LLVM's own instructions can do on any target.

#include "pumice/Target/Backend.h"

using namespace pumice;
using namespace pumice::thread;

std::unique_ptr<Backend> Backend::create(ThreadBuilder &builder,
                                         const tile::Workgroup &workgroup) {
  return workgroup.target->family.isa == Isa::Ptx
             ? createHopperBackend(builder, workgroup)
             : createAmdBackend(builder, workgroup);
}

void Backend::setAttributes(
    LLVM::LLVMFuncOp kernel,
    ArrayRef<std::pair<std::string, std::string>> attributes) {
  SmallVector<Attribute> list;
  for (const auto &[name, value] : attributes)
    list.push_back(value.empty() ? Attribute(b.getStringAttr(name))
                                 : b.getStrArrayAttr({name, value}));
  kernel.setPassthroughAttr(b.getArrayAttr(list));
  kernel.setNoUnwind(true);
}

void Backend::beginPhase(bool multiplies) {
  b.record(LLVM::InlineAsmOp::create(
               b, b.loc, TypeRange(), ValueRange(), "", "",
               /*has_side_effects=*/true, /*is_align_stack=*/false,
               LLVM::tailcallkind::TailCallKind::None, nullptr, nullptr),
           multiplies ? Unit::MatrixPhase : Unit::VectorPhase);
}

void Backend::deviceFence(LLVM::AtomicOrdering ordering) {
  b.record(LLVM::FenceOp::create(b, b.loc, ordering, getDeviceScope()),
           Unit::Fence);
}

Value Backend::load(const GlobalAddress &address, Type type, unsigned alignment,
                    bool isUnordered) {
  Operation *op =
      b.guard(address.condition, b.getWork(Unit::GlobalRead, 0, isUnordered),
              type, [&] {
                auto load = LLVM::LoadOp::create(b, b.loc, type, address.base,
                                                 alignment);
                load.setInvariant(isUnordered);
                return load;
              });
  return op->getResult(0);
}

void Backend::store(const GlobalAddress &address, Value value,
                    unsigned alignment) {
  b.guard(address.condition, b.getWork(Unit::GlobalWrite), {}, [&] {
    return LLVM::StoreOp::create(b, b.loc, value, address.base, alignment);
  });
}

void Backend::atomicAdd(const GlobalAddress &address, Value value) {
  b.guard(address.condition, b.getWork(Unit::GlobalWrite), {}, [&] {
    return LLVM::AtomicRMWOp::create(
        b, b.loc,
        value.getType().isF32() ? LLVM::AtomicBinOp::fadd
                                : LLVM::AtomicBinOp::add,
        address.base, value, LLVM::AtomicOrdering::monotonic, getDeviceScope());
  });
}
