// An op outside the dialect is unsupported, in whatever form it is written. Its
// short form cannot be parsed, but that does not make the module invalid.

// DEFINE: %{compile} = pumice compile - -o %t 2>&1 | FileCheck %s
// RUN: cat %s | %exits 2 %{compile} -DOP=migraphx.scatter
// RUN: sed 's/migraphx[.]scatter/tosa.scatter/' %s | %exits 2 %{compile} -DOP=tosa.scatter
// RUN: sed 's/= migraphx.scatter.*/= "migraphx.scatter"(%%x) : (!row) -> !row/' %s \
// RUN:   | %exits 2 %{compile} -DOP=migraphx.scatter
// RUN: sed 's/= migraphx.scatter.*/= "tosa.scatter"(%%x) : (!row) -> !row/' %s \
// RUN:   | %exits 2 pumice compile - -o %t 2>&1 | grep 'error: unsupported: '
// CHECK: <stdin>:{{[0-9]+}}:8: error: unsupported: [[OP]] is not an op that Pumice compiles

// A word that names no op of any dialect is a mistake.
// RUN: sed 's/migraphx[.]scatter/scatter/' %s | %exits 1 pumice compile - -o %t

!row = !migraphx.shaped<7xf32, 1>

func.func @pick(%x: !row) -> !row attributes {rock.arch = "gfx942", rock.kernel} {
  %0 = migraphx.scatter %x {axis = 0} : !row -> !row
  return %0 : !row
}
