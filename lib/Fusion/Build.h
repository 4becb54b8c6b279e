// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Makes the ops of fused nodes.

#ifndef PUMICE_LIB_FUSION_BUILD_H
#define PUMICE_LIB_FUSION_BUILD_H

#include "Pull.h"

namespace pumice::fusion {

/// A store before fusion, and the element that each point of the space stores.
struct PlacedStore {
  rock::StoreOp op;
  Element element;
  Node *node;
};

void build(OpBuilder &builder, const Space &space, const Nodes &nodes,
           ArrayRef<PlacedStore> stores);

} // namespace pumice::fusion

#endif // PUMICE_LIB_FUSION_BUILD_H
