// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The code of each kind of reducer. A loop carries the states of its reducers,
// and knows nothing else about them.

#ifndef PUMICE_LIB_CONVERSION_ROCKTOTILE_REDUCERS_H
#define PUMICE_LIB_CONVERSION_ROCKTOTILE_REDUCERS_H

#include "Tiler.h"

namespace pumice::tile {

class ReducerEmitter {
public:
  using State = SmallVector<Value, 3>;

  ReducerEmitter(Tiler &tiler, const Step &step, const Loop &loop)
      : tiler(tiler), builder(tiler.builder), loc(step.op->getLoc()),
        step(step), loop(loop) {}
  virtual ~ReducerEmitter() = default;

  static std::unique_ptr<ReducerEmitter>
  create(Tiler &tiler, const Reducer &reducer, const Loop &loop);

  /// The first trip that can change the state, and one past the last; null if
  /// any can. This is called before all else.
  virtual std::pair<Value, Value> getTripRange() { return {}; }
  /// The state before any element.
  virtual State init() = 0;
  /// Takes the state past the current tile.
  virtual State update(ValueRange state) = 0;
  /// The least of the state that another workgroup needs.
  virtual State condense(ValueRange state) { return state; }
  /// The state after the elements of both.
  virtual State merge(ValueRange a, ValueRange b) = 0;
  /// Merges states that are stacked along dimension 0. The first of them has
  /// had elements, unless a mask hid them.
  virtual State mergeStack(ValueRange stack) = 0;
  /// Gives the op's results their tiles.
  virtual void finish(ValueRange state) = 0;

protected:
  template <typename Op, typename... Args>
  Value emit(Args... args) {
    return Op::create(builder, loc, args...);
  }
  /// A tile of the op's first result, or of `original`, all of one value.
  Value fill(double value, Value original = {}) {
    return rock::createConstant(
        builder, loc, tiler.getTileType(original ? original : step.value),
        value);
  }
  Value reduceStack(rock::Combiner combiner, Value stack) {
    SmallVector<int64_t> shape(getShape(stack));
    shape[0] = 1;
    return tiler.reduce(combiner, stack, shape);
  }
  /// `tile` in the shape of `wider`.
  Value spread(Value tile, Value wider) {
    return tiler.broadcast(tile, getShape(wider));
  }

  Tiler &tiler;
  OpBuilder &builder;
  Location loc;
  const Step &step;
  const Loop &loop;
};

/// The states of several reducers as one list, and back.
SmallVector<Value> flatten(ArrayRef<ReducerEmitter::State> states);
void unflatten(ValueRange values,
               MutableArrayRef<ReducerEmitter::State> states);

std::unique_ptr<ReducerEmitter>
createContractionEmitter(Tiler &tiler, const Step &step, const Loop &loop);
std::unique_ptr<ReducerEmitter>
createAttentionEmitter(Tiler &tiler, const Step &step, const Loop &loop);

} // namespace pumice::tile

#endif // PUMICE_LIB_CONVERSION_ROCKTOTILE_REDUCERS_H
