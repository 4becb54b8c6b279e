// RUN: pumice-opt %s --rock-forbid-workspace | %compare

// The client's switch overrides what the module asked for.

func.func @kernel() attributes {rock.allow_workspace = true} {
  return
}

// After:
// func.func @kernel() attributes {rock.allow_workspace = false} {
//   return
// }
