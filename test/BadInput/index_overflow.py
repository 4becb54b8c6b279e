# Each reshape of a transpose multiplies the coefficients inside a remainder.
# Simplifying a chain of them must not overflow.
#
# RUN: %python %s 66 175 8 | pumice run - --verify

import sys

m, n, count = map(int, sys.argv[1:])
print(f"""!a = !migraphx.shaped<{m}x{n}xf32, {n}x1>
!b = !migraphx.shaped<{n}x{m}xf32, {m}x1>
func.func @shuffles(%v0: !a) -> !a attributes {{rock.arch = "gfx942"}} {{""")
for i in range(count):
    print(f"%t{i} = migraphx.transpose %v{i} {{permutation = [1, 0]}} : !a -> !b")
    print(f"%v{i + 1} = migraphx.reshape %t{i} {{dims = [{m}, {n}]}} : !b -> !a")
print(f"return %v{count} : !a }}")
