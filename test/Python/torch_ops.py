# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# REQUIRES: pytorch
# RUN: %package %s
"""Each rule of the torch.compile back end, and what it leaves to PyTorch."""

import contextlib
import io
import math
import unittest
import warnings

import pumice
import torch
import torch.nn.functional as F
from checking import Case
from torch import randn


def after_product(*functions):
    return lambda a, b: [function(a @ b) for function in functions]


class Rules(Case):
    def test_pointwise_ops_join_a_product(self):
        unary = "abs neg exp erf tanh sigmoid sin cos relu square".split()
        model = after_product(
            *(getattr(torch, name) for name in unary),
            *(F.silu, F.gelu, F.hardswish, F.hardsigmoid, F.relu6, F.leaky_relu),
            lambda x: F.gelu(x, approximate="tanh"),
            lambda x: (
                (x.abs() + 1).log() + (x * x + 1).log2() + (x * x + 2).reciprocal()
            ),
            lambda x: x.abs().sqrt() + (x**2 + 1) ** -0.5 + x**3 + x.abs() ** 1.5,
            lambda x: torch.sub(1 - x, x.clamp(max=0.5), alpha=3) / 7,
            lambda x: torch.minimum(x, -x).maximum(x * 0.1).clamp_min(-1).half(),
        )
        self.check(model, randn(9, 8) / 2, randn(8, 7), launches=1)

    def test_comparisons_and_nans(self):
        model = after_product(
            *(
                lambda x, f=f: f(x, 0.1)
                for f in (torch.lt, torch.le, torch.eq, torch.ne, torch.ge, torch.gt)
            ),
            lambda x: torch.where(~(x > 0), x.bool().half(), x.relu()),
            lambda x: x.relu().masked_fill(x < 0, -math.inf),
        )
        a = torch.tensor([[0.1], [0], [-1], [2], [math.nan]]).half()
        self.check(model, a, torch.ones(1, 3).half(), launches=1)

    def test_views_cost_no_launch(self):
        def model(x, w):
            a, b, _ = x.split([3, 3, 2], 1)
            y = a.transpose(0, 1)[:, 1::2, 2:] @ w.t()
            return y + b[-1, :, None, :4].expand(3, 2, 4) + x.unbind(1)[7][0, :4]

        self.check(model, randn(5, 8, 10), randn(4, 8), launches=1)

    def test_joins(self):
        def model(a, b):
            return F.pad(torch.cat([a @ b, a, a[:, :0]], -1), (1, 2, 0, 3), value=4) * 2

        self.check(model, randn(5, 8), randn(8, 3), launches=2)

    def test_reductions_and_norms(self):
        def model(x, w):
            return [
                *(
                    x.sum((0, 2)),
                    x.mean(),
                    x.amax(-1, True),
                    x.softmax(1),
                    x.log_softmax(-1),
                ),
                *(
                    F.layer_norm(x, (6, 10)),
                    F.group_norm(x, 3, w, w),
                    F.rms_norm(x, (10,)),
                ),
            ]

        self.check(model, randn(4, 6, 10), randn(6))

    def test_products(self):
        def model(a, b, c):
            return torch.baddbmm(c, a, b, beta=2, alpha=3), torch.addmm(
                c / 0, a[0], b[0], beta=0
            )

        self.check(model, randn(2, 5, 8), randn(2, 8, 3), randn(3))

    def test_convolutions_and_pools(self):
        def model(x, w, b):
            return [
                F.conv2d(x, w, b, (2, 1), (1, 2), (1, 2), 2),
                F.conv1d(x[:, :2, 0], w[:, :, 0], padding="same"),
                F.conv3d(x[:, None], w[:, None]),
                F.conv_transpose2d(x, w, None, 2, 1, 1),
                F.max_pool2d(x, 2, ceil_mode=True),
                F.max_pool2d(x, (3, 2), (1, 2), 1, 2),
                F.avg_pool2d(x, 3, 2, 1),
            ]

        self.check(model, randn(2, 4, 9, 7), randn(4, 2, 3, 3), randn(4))

    def test_attention_gives_zeros_where_a_mask_hides_all(self):
        mask = torch.rand(6, 9) > 0.5
        mask[2] = False
        q, k = randn(1, 2, 6, 16).half(), randn(1, 2, 9, 16).half()
        bias = torch.where(mask, 1, -math.inf).half()

        def model(q, k, bias):
            attend = F.scaled_dot_product_attention
            return attend(q, k, k, bias, scale=0.5), attend(q, k, k, is_causal=True)

        results = self.compile(model)(q, k, bias)
        self.assertFalse(results[0][:, :, 2].any())
        expected = model(*(x.float().cpu() for x in (q, k, bias)))
        results = tuple(x.float().cpu() for x in results)
        torch.testing.assert_close(results, expected, rtol=1e-2, atol=1e-2)


class Leftovers(Case):
    def test_any_model_runs_and_the_summary_says_why(self):
        def model(a, b):
            y = (a @ b).cumsum(1).relu()
            _, mean, _ = torch.native_layer_norm(y, (3,), None, None, 1e-5)
            return y.double() @ b.double().T, mean, (a @ b).argmax()

        options = {"summary": True}
        compiled = torch.compile(model, backend="pumice", options=options)
        with contextlib.redirect_stderr(io.StringIO()) as printed:
            self.compare(model, compiled, randn(5, 8), randn(8, 3))
        for line in [
            "1 x mm\n",
            "cumsum: Pumice has no rule for it",
            "mm: it takes or gives torch.float64",
            "relu: there is nothing to fuse it with",
            "native_layer_norm: more than its first result is used",
        ]:
            self.assertIn(line, printed.getvalue())

    def test_a_kernel_that_is_refused_is_left_to_pytorch(self):
        shape = [1] * 16 + [2]
        summary = self.check(lambda x: x.softmax(-1), randn(shape), left=["softmax"])
        self.assertRegex(str(summary), "its kernel was refused: .*16")

    def test_pytorch_sees_the_strides_and_aliases_of_eager_mode(self):
        def model(x, w):
            y = F.conv2d(x, w)
            return y.as_strided((5, 5), (7, 2)), y.view(2, -1), x[1:], F.conv2d(y, w)

        x, w = randn(2, 4, 8, 8), randn(4, 4, 3, 3)
        self.check(model, x, w)
        first, second, third, _ = self.compile(model)(x, w)
        self.assertEqual(first.data_ptr(), second.data_ptr())
        self.assertEqual(third.data_ptr(), x[1:].data_ptr())

    def test_inputs_may_be_changed_in_place_or_misaligned(self):
        def model(a, b):
            y = a @ b
            a.add_(y)
            return a @ b

        a, b = randn(65)[1:].view(8, 8), randn(8, 8)
        copy = a.clone()
        torch.testing.assert_close(self.compile(model)(a, b), model(copy, b))
        torch.testing.assert_close(a, copy)

    def test_effects_and_modes_are_kept(self):
        @torch.library.custom_op("test::double", mutates_args=["x"])
        def double(x: torch.Tensor) -> None:
            x.mul_(2)

        def assigns(a):
            y = a @ a
            row = y[1]
            y[:, 2] = 3
            return row.relu_() + 1, y.t_() @ a

        def calls_own_op(a):
            y = a @ a
            double(y)
            return y @ a

        def leaves_autocast(a):
            with torch.autocast(a.device.type, enabled=False):
                return a @ a @ a.cumsum(0)

        a = randn(8, 8)
        for model in (assigns, calls_own_op):
            self.compare(model, self.compile(model), a)
        with torch.autocast(a.device.type):
            self.compare(leaves_autocast, self.compile(leaves_autocast), a)
        with torch.inference_mode():
            self.compare(assigns, self.compile(assigns), a.clone())
        norms = [torch.nn.BatchNorm1d(8) for _ in range(2)]
        torch.testing.assert_close(self.compile(norms[0])(a), norms[1](a))
        torch.testing.assert_close(norms[0].state_dict(), norms[1].state_dict())

    def test_a_change_in_place_keeps_the_strides(self):
        def then_copy(change):
            def model(a):
                y = a.t() * 2
                change(y)
                z = y.contiguous()
                z += 1
                return y + z

            return model

        def then_view(a):
            y = a.t().clone()
            y.tril_()
            y.t().flatten().mul_(2)
            return y

        a = randn(4, 4)
        for dynamic in (False, True):
            for model in (
                then_copy(lambda y: y.masked_fill_(y > 0, 0)),
                then_copy(lambda y: y.cumsum_(0)),
                then_copy(lambda y: torch.ops.aten.cumsum_(y, 0)),
                then_view,
            ):
                torch.compiler.reset()
                self.compare(model, self.compile(model, dynamic=dynamic), a)
            self.assertEqual(
                self.compile(then_view, dynamic=dynamic)(a).stride(), (1, 4)
            )

    def test_random_numbers_come_in_the_same_order(self):
        def model(a):
            return (
                torch.rand_like(a @ a) + torch.rand_like(a) * 2
            ) @ a - torch.rand_like(a)

        a, results = randn(8, 8), []
        for function in (model, self.compile(model)):
            torch.manual_seed(1)
            results.append(function(a))
        torch.testing.assert_close(*results)

    def test_equal_random_ops_and_equal_results_stay_apart(self):
        def model(x):
            draws = [torch.empty_like(x).exponential_() for _ in range(2)]
            return *draws, (x @ x).T, (x @ x).T

        a, b, c, d = self.compile(model)(randn(8, 8))
        self.assertFalse(torch.equal(a, b))
        self.assertNotEqual(c.data_ptr(), d.data_ptr())

    def test_long_chains_of_small_ops(self):
        def model(x, v):
            for _ in range(20):
                x, v = x * 0.9 - v * 0.1, x * 0.1 + v * 0.9
            for _ in range(12):
                x = torch.cat([x[1:], x[:1] * 0.5])
            x = x @ v
            for _ in range(700):
                x = x.t()
            return torch.stack([x, v], -1), x

        self.check(model, randn(8, 8), randn(8, 8))

    def test_odd_scalars_and_tensors(self):
        def model(x, z):
            wide = (x + 1 == 1j), x.sum(-1, dtype=torch.half), z.conj().imag * 2 + 1
            return *wide, (x.half() * math.inf).abs() <= 1e5

        x, z = torch.tensor([[1000.2, -1000]]), randn(4, dtype=torch.cfloat)
        self.compare(model, self.compile(model), x, z)

    def test_gradients_are_left_to_pytorch_with_one_warning(self):
        with torch.enable_grad(), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for width in (3, 4):
                layer = torch.nn.Linear(width, 2)
                self.compile(layer)(torch.ones(5, width)).sum().backward()
                self.assertTrue((layer.weight.grad == 5).all())
        self.assertEqual(sum("only inference" in str(x.message) for x in caught), 1)
        self.assertEqual(self.summaries, [])

    def test_a_second_compile_comes_from_the_cache(self):
        for cached in (0, 1):
            torch.compiler.reset()
            summary = self.check(torch.nn.Linear(13, 11), randn(3, 13))
            self.assertEqual(summary.num_cached, cached)

    def test_an_unknown_option_is_named(self):
        compiled = torch.compile(torch.relu, backend="pumice", options={"sumary": True})
        self.assertRaisesRegex(
            Exception, "no option or mode 'sumary'", compiled, randn(3)
        )

    def test_a_kernel_takes_tensors(self):
        kernel = pumice.compile("""
            !t = !migraphx.shaped<4x4xbf16, 1x4>
            func.func @f(%a: !t) -> !t attributes {rock.arch = "gfx942"} {
              %0 = migraphx.neg %a : !t -> !t
              return %0 : !t
            }""")
        x = randn(4, 4).bfloat16()
        torch.testing.assert_close(kernel(x.T), -x.T, check_stride=True)
        self.assertRaisesRegex(pumice.InvalidError, "argument 0 has the str", kernel, x)
        self.assertRaisesRegex(
            pumice.InvalidError, "0 is on 'meta'", kernel, x.to("meta")
        )
        view = x.T
        x.untyped_storage().resize_(16)
        self.assertRaisesRegex(pumice.InvalidError, "0 is longer than", kernel, view)


unittest.main()
