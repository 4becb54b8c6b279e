// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Tiles a depthwise convolution. No matrix instruction fits one, and it has a
// multiply-add for each pixel that it loads unless a thread has neighbouring
// results. With 4 of them and 3 taps, a thread loads 6 pixels and not 12:
//
//     pixels     0 1 2 3 4 5
//     result 0   x x x
//     result 3         x x x
//
// Nothing else is needed, as registers that share an address share a load. A
// config asks for this by a `kPerBlock` of the taps in one or more whole rows
// of the filter. `mPerBlock` is then the pixels of a tile, and `nPerBlock` its
// channels.

#include "Strategies.h"

using namespace pumice;

/// The greatest power of two within `budget` that pads `extent` by little.
static int64_t fitSide(int64_t extent, int64_t budget) {
  int64_t tile = floorPowerOfTwo(budget);
  while (llvm::divideCeilSigned(extent, tile) * tile * 5 > extent * 6)
    tile /= 2;
  return tile;
}

/// Gives a thread `results`: a word of channels if those are neighbours in
/// memory, then pixels along the windows, and then whatever is left.
static void chooseBlock(Schedule &schedule, ArrayRef<Window> windows,
                        int64_t results) {
  const Graph &graph = *schedule.graph;
  const Access &image = graph.getLeading()->sources[0];
  auto grow = [&](VariableSet dims, int64_t most) {
    for (Axis &axis : reverse(schedule.axes))
      for (; (axis.group.set & dims) && results > 1 &&
             axis.perThread < std::min(most, getPowerOfTwoPart(axis.tile));
           results /= 2)
        axis.perThread *= 2;
  };
  VariableSet channels = image.contiguous & graph.getLeading()->getBatch();
  grow(channels, 32 / image.elementBits);
  for (const Window &window : reverse(windows))
    grow(variableBit(window.output),
         &window == &windows.back() ? 2 * graph.extents[window.tap] : 2);
  grow(channels, 128 / image.elementBits);
  grow(graph.m, results * 64);
  grow(graph.parallel, results * 64);
}

bool pumice::tileAsSlidingWindow(TileChooser &tiles) {
  Schedule &schedule = tiles.schedule;
  const Graph &graph = tiles.graph;
  ArrayRef<Window> windows = graph.windows;
  auto getTaps = [&] {
    int64_t taps = 1;
    for (const Window &window : windows)
      taps *= graph.extents[window.tap];
    return taps;
  };
  while (!windows.empty() && tiles.config.kPerBlock != getTaps())
    windows = windows.drop_front();
  if (windows.empty() || graph.getExtent(graph.n) > 2 || graph.hasSweeps ||
      graph.gridDims != graph.parallel)
    return false;

  for (const Window &window : reverse(windows))
    for (unsigned dim : {window.output, window.tap})
      tiles.separate(dim);
  int64_t pixels = floorPowerOfTwo(tiles.config.mPerBlock);
  for (const Window &window : reverse(windows)) {
    schedule.axes[schedule.findAxis(window.tap)].tile =
        fitTile(graph.extents[window.tap], 2 * graph.extents[window.tap], 1);
    // A square of pixels has the least halo.
    Axis &output = schedule.axes[schedule.findAxis(window.output)];
    output.tile = fitSide(output.group.extent,
                          std::min(pixels, 8 * graph.extents[window.tap]));
    pixels /= output.tile;
  }
  auto fill = [&](VariableSet dims, int64_t budget) {
    for (Axis &axis : reverse(schedule.axes))
      if ((axis.group.set & dims) && axis.tile == 1) {
        axis.tile = fitSide(axis.group.extent, budget);
        budget /= axis.tile;
      }
  };
  fill(graph.m, pixels);
  fill(graph.parallel & ~graph.m, tiles.config.nPerBlock);

  // No matrix instruction fits this.
  schedule.dots = {tiles.chooseDot(*graph.getLeading(), /*kBudget=*/0)};
  chooseBlock(schedule, windows,
              schedule.getTileSize(graph.parallel) / schedule.getNumThreads());
  schedule.slidingWindows = windows;
  schedule.hasThreadBlock = true;
  // A prefetched tile would have a register for each use of a pixel.
  schedule.config.numStages = 1;
  return true;
}
