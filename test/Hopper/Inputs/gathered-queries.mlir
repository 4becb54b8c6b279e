// The rows of the queries are not evenly spaced, so they are no box.
!q0 = !migraphx.shaped<8x30x70x64xf16, 153600x5120x64x1>
!q = !migraphx.shaped<8x2100x64xf16, 134400x64x1>
!k = !migraphx.shaped<8x64x2048xf16, 131072x1x64>
!v = !migraphx.shaped<8x2048x64xf16, 131072x64x1>
!s = !migraphx.shaped<8x2100x2048xf16, 4300800x2048x1>
func.func @gathered_queries(%x: !q0, %k: !k, %v: !v) -> !q attributes {rock.kernel} {
  %q = migraphx.reshape %x {dims = [8, 2100, 64]} : !q0 -> !q
  %s = migraphx.dot %q, %k : !q, !k -> !s
  %p = migraphx.softmax %s {axis = 2} : !s -> !s
  %o = migraphx.dot %p, %v : !s, !v -> !q
  return %o : !q
}
