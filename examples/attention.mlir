// Causal attention: 4 heads of 64, over 256 tokens. The scores never reach memory.
!heads = !migraphx.shaped<4x256x64xf16, 16384x64x1>
!transposed = !migraphx.shaped<4x64x256xf16, 16384x1x64>
!scores = !migraphx.shaped<4x256x256xf16, 65536x256x1>
!positions = !migraphx.shaped<4x256x256xsi32, 65536x256x1>
!mask = !migraphx.shaped<4x256x256xsi8, 65536x256x1>
!scalar = !migraphx.shaped<1xf16, 1>

func.func @attention(%q: !heads, %k: !heads, %v: !heads) -> !heads
    attributes {rock.arch = "gfx942", rock.kernel = "mixr"} {
  %keys = migraphx.transpose %k {permutation = [0, 2, 1]} : !heads -> !transposed
  %products = migraphx.dot %q, %keys : !heads, !transposed -> !scores
  %scale = migraphx.literal(dense<0.125> : tensor<1xf16>) : !scalar
  %scaled = migraphx.mul %products, %scale : !scores, !scalar -> !scores

  // A query does not see the keys after it.
  %query = migraphx.iota {axis = 1} : !positions
  %key = migraphx.iota {axis = 2} : !positions
  %later = migraphx.greater %key, %query : !positions, !positions -> !positions
  %hidden = migraphx.convert %later : !positions to !mask
  %minus_infinity = migraphx.literal(dense<0xFC00> : tensor<1xf16>) : !scalar
  %masked = migraphx.where %hidden, %minus_infinity, %scaled : !mask, !scalar, !scores -> !scores

  %weights = migraphx.softmax %masked {axis = 2} : !scores -> !scores
  %y = migraphx.dot %weights, %v : !scores, !heads -> !heads
  return %y : !heads
}
