# A module at a limit on its size is taken, and one past it is refused, in under 2 GB.
#
# RUN: %python %s

from pumice_tool import UNSUPPORTED
from wary import passes, refuses

LOWER = ("pumice", "compile", "-", "--emit", "rock")


def module(ops=1, arguments=1):
    head = ", ".join(f"%a{i}: !t" for i in range(arguments))
    body = "".join(
        f"%a{i + arguments} = migraphx.neg %a{i} : !t -> !t\n" for i in range(ops)
    )
    return f"""!t = !migraphx.shaped<4xf32, 1>
    func.func @f({head}) -> !t {{
      {body} return %a{ops + arguments - 1} : !t
    }}"""


def literal(elements, data):
    return f"""!t = !migraphx.shaped<{elements}xi8, 1>
    func.func @f() -> !t {{
      %0 = migraphx.literal(dense<"0x{data}"> : tensor<{elements}xi8>) : !t
      return %0 : !t
    }}"""


def shuffles(count, are_after_dot):
    """Each shuffle doubles the length of the index, as no split undoes it."""
    dot = "migraphx.dot {}, %w : !a, !w -> !a"
    body = "%v0 = " + (dot if are_after_dot else "migraphx.neg {} : !a -> !a").format(
        "%x"
    )
    for i in range(count):
        body += f"""
        %t{i} = migraphx.transpose %v{i} {{permutation = [1, 0]}} : !a -> !b
        %v{i + 1} = migraphx.reshape %t{i} {{dims = [5, 7]}} : !b -> !a"""
    return f"""!a = !migraphx.shaped<5x7xf32, 7x1>
    !b = !migraphx.shaped<7x5xf32, 5x1>
    !w = !migraphx.shaped<7x7xf32, 7x1>
    func.func @f(%x: !a, %w: !w) -> !a attributes {{rock.arch = "gfx942"}} {{
      {body}
      return %v{count} : !a
    }}"""


for are_after_dot in (False, True):
    passes("pumice", "run", "-", "--verify", text=shuffles(8, are_after_dot))
    refuses(UNSUPPORTED, "over 10,000 terms", *LOWER, text=shuffles(200, are_after_dot))

passes(*LOWER, text=module(ops=2048))
for ops in (2049, 200_000):
    refuses(UNSUPPORTED, ":2051:", *LOWER, text=module(ops=ops))
refuses(UNSUPPORTED, "over 2048 ops", *LOWER, text=module(ops=2049))

passes(*LOWER, text=module(arguments=255))
text = module(arguments=256)
refuses(UNSUPPORTED, "over 256 arguments and results", *LOWER, text=text)

passes(*LOWER, text=literal(2**40, "07"))
text = literal(2**26 + 1, "07" + "00" * 2**26)
refuses(UNSUPPORTED, "over 2^26 elements", *LOWER, text=text)
