// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The library headers that nearly every file of the simulator includes.

#ifndef PUMICE_LIB_VERIFY_SIMULATOR_PCH_H
#define PUMICE_LIB_VERIFY_SIMULATOR_PCH_H

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <map>
#include <set>

#endif // PUMICE_LIB_VERIFY_SIMULATOR_PCH_H
