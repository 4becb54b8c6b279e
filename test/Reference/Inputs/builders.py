"""Pieces of modules, in the terms of utils/fuzz/graph.py."""

from graph import Value, apply, print_module, reduce, row_major, spread


def argument(shape, element):
    return Value(shape, element, row_major(shape))


def text_of(*results):
    return print_module(results, "rock.kernel", False)


def dot(a, b):
    shape = [*a.shape[:-1], b.shape[-1]]
    if a.element.startswith("f8"):
        return apply("quant_dot", a, b, shape=shape, element="f32")
    return apply("dot", a, b, shape=shape)


def with_rows(op, x, statistic):
    return apply(op, x, spread(statistic, x.shape))


def exponentials(x, axis):
    return apply("exp", with_rows("sub", x, reduce("reduce_max", x, axis)))


def written_out(x, axis):
    terms = exponentials(x, axis)
    return with_rows("div", terms, reduce("reduce_sum", terms, axis))
