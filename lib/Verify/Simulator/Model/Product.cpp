// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Model/Product.h"

using namespace llvm;
using namespace pumice::sim;

// The first of a chip's products is its usual one. An MI250X is one of its two
// dies, and the power of a processor's graphics is the whole processor's. AMD
// publishes no figures for gfx1250 or the MI308X. The first's are assumed. The
// second's CUs and chiplets are as its users report them, and the rest is
// assumed; the measured times of its large gemms agree with that clock.
// clang-format off
static constexpr Product kProducts[] = {
  // chips                    name               CUs  chiplets GHz  GB/s   L2  last  watts
  {"gfx906",                  "MI50",             60, 1, 1.725,  1024, 4,      0,  300},
  {"gfx908",                  "MI100",           120, 1, 1.502,  1229, 8,      0,  300},
  {"gfx90a",                  "MI250X",          110, 1, 1.7,    1638, 8,      0,  280},
  {"gfx942 gfx9-4-generic",   "MI300X",          304, 8, 2.1,    5300, 4,    256,  750},
  {"gfx942 gfx9-4-generic",   "MI300A",          228, 6, 2.1,    5300, 4,    256,  550},
  {"gfx942 gfx9-4-generic",   "MI308X",           80, 4, 1.42,   5300, 4,    256,  650},
  {"gfx950",                  "MI355X",          256, 8, 2.4,    8000, 4,    256, 1400},
  {"gfx1010",                 "RX 5700 XT",       40, 1, 1.905,   448, 4,      0,  225},
  {"gfx1011",                 "Radeon Pro V520",  36, 1, 1.6,     512, 4,      0,  225},
  {"gfx1012",                 "RX 5500 XT",       22, 1, 1.845,   224, 2,      0,  130},
  {"gfx1013",                 "BC-250",           24, 1, 2.0,     448, 2,      0,  220},
  {"gfx1030",                 "RX 6900 XT",       80, 1, 2.25,    512, 4,    128,  300},
  {"gfx1031 gfx10-3-generic", "RX 6700 XT",       40, 1, 2.581,   384, 3,     96,  230},
  {"gfx1032",                 "RX 6600 XT",       32, 1, 2.589,   256, 2,     32,  160},
  {"gfx1033",                 "Steam Deck",        8, 1, 1.6,      88, 1,      0,   15},
  {"gfx1034",                 "RX 6500 XT",       16, 1, 2.815,   144, 1,     16,  107},
  {"gfx1035",                 "Radeon 680M",      12, 1, 2.4,     102, 2,      0,   45},
  {"gfx1036",                 "Ryzen 7000",        2, 1, 2.2,      83, 0.25,   0,   65},
  {"gfx1100",                 "RX 7900 XTX",      96, 1, 2.5,     960, 6,     96,  355},
  {"gfx1101",                 "RX 7800 XT",       60, 1, 2.43,    624, 4,     64,  263},
  {"gfx1102 gfx11-generic",   "RX 7600",          32, 1, 2.655,   288, 2,     32,  165},
  {"gfx1103",                 "Radeon 780M",      12, 1, 2.7,      90, 2,      0,   54},
  {"gfx1150",                 "Radeon 890M",      16, 1, 2.9,     120, 2,      0,   54},
  {"gfx1151",                 "Radeon 8060S",     40, 1, 2.9,     256, 2,     32,  120},
  {"gfx1152",                 "Radeon 860M",       8, 1, 3.0,     120, 1,      0,   54},
  {"gfx1153",                 "Radeon 840M",       4, 1, 2.9,     120, 1,      0,   54},
  {"gfx1200",                 "RX 9060 XT",       32, 1, 3.13,    320, 4,     32,  160},
  {"gfx1201 gfx12-generic",   "RX 9070 XT",       64, 1, 2.97,    640, 8,     64,  304},
  {"gfx1250",                 "MI450",           256, 8, 2.4,   19600, 8,    256, 2000},
};
// clang-format on

Product Product::get(const Chip &chip, unsigned computeUnits) {
  auto products = make_filter_range(kProducts, [&](const Product &product) {
    return is_contained(split(product.chips, ' '), chip.name);
  });
  assert(!products.empty() && "every chip has a product");
  for (const Product &product : products)
    if (!computeUnits || product.computeUnits == computeUnits)
      return product;
  Product product = *products.begin();
  if (product.chiplets > 1)
    product.chiplets =
        divideCeil(computeUnits * product.chiplets, product.computeUnits);
  product.computeUnits = computeUnits;
  return product;
}
