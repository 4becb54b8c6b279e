"""The values that the contract fixes at the edges: NaN, overflow and ties."""

import numpy as np
from compare import bounds_for
from modules import module, one_op, shaped

NAN, INF = np.nan, np.inf


def bounds_of(text, *arrays):
    return bounds_for(text, *arrays).reshape(-1, 3).tolist()


def only(value):
    return [INF, -INF, 1] if np.isnan(value) else [value, value, 0]


def check(name, types, arrays, expected):
    *operands, result = (shaped([len(expected)], t) for t in types.split())
    got = bounds_of(one_op(name, operands, result), *arrays)
    assert got == [e if isinstance(e, list) else only(e) for e in expected], (name, got)


check("relu", "f32 f32", [[NAN, -INF, INF]], [0, 0, INF])
check("max", "f32 f32 f32", [[NAN, 1, -INF], [1, NAN, 2]], [NAN, NAN, 2])
check("add", "f16 f16 f16", [[INF, -INF], [-INF, 1]], [NAN, -INF])
check("mul", "f32 f32 f32", [[0, -2], [INF, INF]], [NAN, -INF])
check("where", "si8 f32 f32 f32", [[0, -3], [NAN, 1], [2, NAN]], [2, 1])
check("greater", "f32 f32 f32", [[NAN, 1], [0, 0]], [0, 1])
check("exp", "f32 f32", [[-INF, INF]], [0, INF])
check("log", "f32 f32", [[0, -1]], [-INF, NAN])
check("convert", "f32 f16", [[1e6, -INF, 2049]], [[65504, INF, 0], -INF, 2048])
check("convert", "f32 f8E4M3FN", [[1e3, 17]], [[448, 448, 1], 16])
check("convert", "f32 f8E8M0FNU", [[-3, 0, INF]], [2, 2.0**-127, NAN])
check("convert", "f32 si8", [[NAN, 300, -INF, -1.9]], [0, 127, -128, -1])
check("convert", "si32 ui8", [[-1, 256]], [0, 255])
check("add", "si8 si8 si8", [[127], [1]], [-128])
check("mul", "si32 si32 si32", [[2**31 - 1], [2**31 - 1]], [1])
check("div", "si32 si32 si32", [[-7, 7], [2, -2]], [-3, -3])
check("mod", "si32 si32 si32", [[-7, 7], [3, -3]], [2, -2])
check("dequantizelinear", "si8 f32 si8 f32", [[127], [0.5], [-128]], [127.5])
check("quantizelinear", "f32 f32 si8", [[1, 3, -5, 999], [2] * 4], [0, 2, -2, 127])
check("quantizelinear", "f32 f32 ui8 ui8", [[9, -300], [1, 1], [250, 9]], [255, 0])
check("quantizelinear", "f32 f32 f8E4M3FNUZ", [[1e9], [1]], [240])

# A step that the error of a division can land on either side of.
vector = shaped([2], "f32")
text = module(
    [vector] * 2, ("div", ["%arg0", "%arg1"], vector, ""), ("floor", ["%0"], vector, "")
)
assert bounds_of(text, [6, 7], [3, 3]) == [[1, 2, 0], only(2)]

# An f16 sum that is widened at once does not overflow on the way.
scalar = shaped([1, 1], "f16")
text = module(
    [scalar] * 2,
    ("dot", ["%arg0", "%arg1"], scalar, ""),
    ("convert", ["%0"], shaped([1, 1], "f32"), ""),
)
assert bounds_of(text, [[1024]], [[1024]]) == [only(2**20)]

# A masked row gives zeros and a log-sum-exp of -inf, and NaN among the values of
# a masked key stays out.
scores, column = shaped([2, 2], "f32"), shaped([2, 1], "f32")
decomposed = [
    ("reduce_max", ["%arg0"], column, "axes = [1]"),
    ("multibroadcast", ["%0"], scores, "out_lens = [2, 2]"),
    ("sub", ["%arg0", "%1"], scores, ""),
    ("exp", ["%2"], scores, ""),
    ("reduce_sum", ["%3"], column, "axes = [1]"),
    ("multibroadcast", ["%4"], scores, "out_lens = [2, 2]"),
    ("div", ["%3", "%5"], scores, ""),
]
masked = [[-INF, -INF], [5, -INF]]
for softmax in (decomposed, [("softmax", ["%arg0"], scores, "axis = -1")]):
    dot = ("dot", [f"%{len(softmax) - 1}", "%arg1"], column, "")
    text = module([scores, column], *softmax, dot)
    empty, (low, high, nan) = bounds_of(text, masked, [[3], [NAN]])
    assert empty == only(0) and 2.9999 < low < 3 < high < 3.0001 and not nan
    assert bounds_of(text, [[0, 0], [NAN, 0]], [[3], [NAN]]) == [only(NAN)] * 2

# Without that dot, the log-sum-exp may also be NaN.
lse = [("log", ["%4"], column, ""), ("add", ["%0", "%5"], column, "")]
assert bounds_of(module([scores], *decomposed[:5], *lse), masked)[0] == [-INF, -INF, 1]
dot = ("dot", ["%6", "%arg1"], column, "")
lse = [("log", ["%4"], column, ""), ("add", ["%0", "%8"], column, "")]
text = module([scores, column], *decomposed, dot, *lse)
empty, (low, high, _) = bounds_of(text, masked, [[3], [1]])
assert empty == only(-INF) and 4.9999 < low < 5 < high < 5.0001

# A kernel may not keep the 16.75 that f8E4M3FN rounds to 16. In f16 it may keep a sum.
for element, sixteen, allowed in [("f8E4M3FN", 16, 16), ("f16", 2048, 2049)]:
    row, column, one = (shaped(s, element) for s in ([1, 2], [2, 1], [1, 1]))
    for first in [
        ("dot", ["%arg0", "%arg1"], one, ""),
        ("reduce_sum", ["%arg0"], one, "axes = [1]"),
    ]:
        text = module(
            [row, column], first, ("convert", ["%0"], shaped([1, 1], "f32"), "")
        )
        ((_, high, _),) = bounds_of(text, [[sixteen, 0.75]], [[1], [1]])
        assert round(high) == allowed, (element, first, high)
