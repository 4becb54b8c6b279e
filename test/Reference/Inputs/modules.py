"""Writes small modules for the reference's tests."""

import math


def shaped(shape, element):
    strides = [math.prod(shape[i + 1 :]) for i in range(len(shape))]
    lengths, strides = ("x".join(map(str, part)) for part in (shape, strides))
    return f"!migraphx.shaped<{lengths}x{element}, {strides}>"


def module(arguments, *ops):
    """Each op is (name, operands, type, attributes); the last is returned."""
    types = {f"%arg{i}": t for i, t in enumerate(arguments)}
    lines = [f"func.func @f({', '.join(f'{n}: {t}' for n, t in types.items())})"]
    for i, (name, operands, result, attributes) in enumerate(ops):
        inputs = ", ".join(types[operand] for operand in operands)
        arrow = "to" if name == "convert" else "->"
        lines.append(
            f"  %{i} = migraphx.{name} {', '.join(operands)} {{{attributes}}}"
            f" : {inputs} {arrow} {result}"
        )
        types[f"%{i}"] = result
    lines[0] += f" -> {result} {{"
    return "\n".join([*lines, f"  return %{i} : {result}", "}"])


def one_op(name, arguments, result, attributes=""):
    operands = [f"%arg{i}" for i in range(len(arguments))]
    return module(arguments, (name, operands, result, attributes))
