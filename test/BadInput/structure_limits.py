# What docs/limits.md says of types, views and the limits inside the compiler: a
# module at a limit is accepted, and one past it is refused, in under 2 GB.
#
# RUN: env PYTHONPATH=%root/utils:%root/utils/fuzz:%S/../Inputs:%S/../e2e/Inputs \
# RUN:   %python %s

from functools import reduce as fold

from graph import (
    apply,
    concat,
    convert,
    cut,
    gather,
    print_module,
    reduce,
    spread,
    swap_last,
)
from ops import arg, conv, dot, matmul, strided
from pumice_tool import INVALID, UNSUPPORTED
from wary import attempt, passes, refuses

COMPILE = ("pumice", "compile", "-", "--emit=tile")


def module(result):
    return print_module([result], 'rock.arch = "gfx942"', backwards=False)


def compiles(result):
    passes(*COMPILE, text=module(result))


def runs(result):
    """Returns the remarks."""
    said = attempt("pumice", "run", "-", "--verify", text=module(result))
    return said.check().errors


def refused(result, cause, *flags, status=UNSUPPORTED):
    refuses(status, cause, *COMPILE, *flags, text=module(result))


def total(values):
    return fold(lambda a, b: apply("add", a, b), values)


def dynamic(x, lengths, strides=()):
    x.dynamic_lengths, x.dynamic_strides = set(lengths), set(strides)
    return x


# Narrow types can be moved and converted from, but not computed or returned.
for element in ("si4", "ui4", "f4E2M1FN", "f8E8M0FNU"):
    x, is_scale = arg([4, 8], element), element == "f8E8M0FNU"
    refused(convert(apply("add", x, x), "f32"), "which is only read")
    refused(swap_last(x), "a result cannot be of")
    moved = gather(concat([cut(x, 0, 1, 2), x], 0), arg([3], "si32"), 0)
    narrowed = convert(convert(arg([4, 8], "f32"), element), "f32")
    runs(convert(moved, "f32"))
    if is_scale:
        runs(narrowed)
    else:
        refused(narrowed, "which is only read")
wide = arg([4, 4], "si16")
product = apply("quant_dot", wide, wide, element="si32")
refused(product, "at most 8 bits", status=INVALID)
runs(apply("add", arg([4], "i8"), arg([4], "si8")))

# Only a result's elements must have addresses of their own.
runs(apply("neg", arg([4, 8], "f32", [1, 1])))
runs(apply("neg", strided(apply("neg", arg([4, 8])), [0, 0])))
runs(strided(apply("neg", arg([1, 8])), [0, 1]))
runs(spread(arg([1, 8]), [4, 8]))
refused(strided(spread(arg([1, 8]), [4, 8]), [0, 1]), "share addresses")
refused(apply("neg", arg([4, 8], "f32", [-8, 1])), "negative", status=INVALID)

# Attributes that contradict the result's lengths.
padded = conv(arg([1, 2, 8]), arg([2, 2, 3]), padding=[1, 1])
padded.attributes["padding"] = [0, 0]
for contradicted in (
    apply("slice", arg([8]), shape=[3], axes=[0], starts=[0], ends=[4]),
    apply("transpose", arg([2, 3]), permutation=[1, 0]),
    padded,
):
    refused(contradicted, "but its operands and attributes give", status=INVALID)

image = dynamic(arg([1, 1, 4]), [2], [0, 1])
backward = dynamic(conv(image, arg([1, 1, 1]), backward=True), [2], [0, 1])
compiles(backward)
backward.attributes["padding_mode"] = 1
refused(backward, "has no 'padding_mode'")


def shifted(x, count):
    return total([cut(x, 1, i, 8) for i in range(count)])


# Views of a product may meet. Only different views count towards the limit.
y = matmul(32, 32, 32, "f32")
assert "computed 2 times over" in runs(apply("add", y, swap_last(y)))
runs(shifted(matmul(4, 48, 8, "f32"), 40))
x = arg([4, 300], "f32")
runs(shifted(x, 257))
refused(shifted(x, 258), "too many different views")
runs(total([cut(x, 1, 0, 8) for _ in range(300)]))
for _ in range(420):
    x = apply("tanh", x)
refused(shifted(x, 250), "too many different views")


def gathers(count):
    data = arg([8, 4], "f32")
    return total([gather(data, arg([4], "si32"), 0) for _ in range(count)])


runs(gathers(46))
refused(gathers(47), "more than 46 different indices")


def chain(count, is_dynamic):
    """Each dot has a width of its own."""
    y = arg([16, 16], "f32")
    for i in range(count):
        weights = arg([y.shape[1], 17 + i], "f32")
        y = dot(y, weights)
        if is_dynamic:
            dynamic(weights, [0, 1] if i else [1], [0])
            dynamic(y, [1], [0])
    return y


def convolution(rank):
    return conv(arg([2, 2] + [3] * rank, "f32"), arg([2, 2] + [2] * rank, "f32"))


compiles(chain(30, is_dynamic=False))
compiles(chain(16, is_dynamic=True))
refused(chain(17, is_dynamic=True), "more than 18 dimensions")
compiles(convolution(7))
refused(convolution(8), "more than 18 dimensions")


def norms(count, length):
    """Each reduction is along another axis than the last, and is broadcast back."""
    y = arg([length] * 3, "f32")
    for i in range(count):
        y = apply("add", y, spread(reduce("reduce_max", y, i % 3), y.shape))
    return y


compiles(norms(12, 64))
# A workspace offers more configs, and must not take away the one that works.
attributes = 'rock.arch = "gfx942", rock.kernel = "mixr"'
passes(*COMPILE, text=print_module([norms(24, 64)], attributes, backwards=False))
refused(norms(24, 1024), "takes too many loops, or nests them too deep")


def regrown(count):
    """Each step doubles the formula of the length."""
    y = dynamic(arg([4], "f32"), [0])
    for _ in range(count):
        y = dynamic(concat([dynamic(cut(y, 0, 1, 3), [0]), y], 0), [0])
    return y


passes("pumice", "compile", "-", "--emit=rock", text=module(regrown(8)))
refused(regrown(10), "by over 1000 terms")


def strided_convolution(stride):
    return conv(
        arg([1, 1, 2], "f32", [1, 1, 2**40 - 1]), arg([1, 1, 1], "f32"), None, [stride]
    )


compiles(strided_convolution(2**14))
refused(strided_convolution(2**14 + 1), "'stride' holds more than 16384")

refused(matmul(2**21, 2**21, 16), "has over 2^32 threads")
refused(apply("neg", arg([2**22, 2**22])), "the limit is 2^30")
