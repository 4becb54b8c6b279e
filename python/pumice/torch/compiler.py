# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Turns an ATen graph into one that calls Pumice's kernels."""

import operator
import os
import time
from concurrent.futures import ThreadPoolExecutor

import torch
from torch.fx import Graph, GraphModule, Node

from pumice.cache import compile_cached, identify_build
from pumice.devices import Gpu, get_arch
from pumice.errors import InvalidError, UnsupportedError
from pumice.program import Program
from pumice.torch.duplicates import is_alias, merge_duplicates
from pumice.torch.filters import stage_filters
from pumice.torch.grouping import Group, Plan, is_covered, plan
from pumice.torch.launcher import Launcher, get_op_name
from pumice.torch.layouts import choose_strides
from pumice.torch.lowering import Kind, Op, try_lowering
from pumice.torch.lowering.rules import get_call
from pumice.torch.summary import Summary
from pumice.torch.symbols import Symbols

aten = torch.ops.aten
Job = tuple[str, Gpu | None]


def _get_cause(error: Exception) -> str:
    return str(error).splitlines()[0].rpartition("error: ")[2]


class Compiler:
    def __init__(self, module: GraphModule, simulated_arch: str) -> None:
        self.module, self.simulated_arch = module, simulated_arch
        self.graph = module.graph
        self.graph.eliminate_dead_code()
        merge_duplicates(self.graph)
        self.staged = stage_filters(self.graph)
        self.symbols = Symbols(self.graph)
        self.summary = Summary()
        self.ops: dict[Node, Op] = {}
        # Why a node stays with PyTorch.
        self.reasons: dict[Node, str] = {}
        self.programs: dict[Job, Program | str] = {}
        for node in self.graph.nodes:
            try:
                if node.op == "call_function":
                    self.ops[node] = try_lowering(node)
            except UnsupportedError as error:
                self.reasons[node] = str(error)

    def find_copies(self) -> dict[Node, Op]:
        """A clone is a view to a kernel, but must be made if PyTorch is to see it."""
        ops, seen = dict(self.ops), set()
        for node in reversed(self.ops):
            users = [
                y for x in node.users for y in (x.users if is_covered(x, ops) else [x])
            ]
            is_private = all(x in ops and x not in seen for x in users)
            if not ops[node].kind.is_view or (is_private and node not in self.staged):
                continue
            if node.target == aten.clone.default:
                ops[node] = ops[node]._replace(kind=Kind.POINTWISE)
            else:
                seen.add(node)
        return ops

    def compile_job(self, job: Job) -> tuple[Program | str, bool]:
        """A program, or why there is none; and whether the cache had it."""
        text, gpu = job
        try:
            program, was_cached = compile_cached(
                text, get_arch(gpu) if gpu else self.simulated_arch
            )
            # On NVIDIA's GPUs, loading is where most of the compile happens.
            program.load(gpu)
        except (InvalidError, UnsupportedError) as error:
            return _get_cause(error), False
        return program, was_cached

    def reject(self, group: Group, cause: str) -> None:
        for node in group.nodes:
            if node in self.ops and not self.ops[node].kind.is_view:
                del self.ops[node]
                self.reasons[node] = f"its kernel was refused: {cause}"

    def try_plan(self) -> tuple[Plan, list[Launcher]] | None:
        """None if a group was refused, and has been left to PyTorch."""
        ops = self.find_copies()
        current = plan(self.graph, ops)
        strides = choose_strides(ops, current)
        launchers, refused = [], {}
        for group in current.groups:
            try:
                launchers.append(Launcher(group, strides, self.symbols))
            except UnsupportedError as error:
                refused[group] = str(error)
        jobs = list({(x.text, x.gpu) for x in launchers} - self.programs.keys())
        jobs.sort(key=lambda job: -len(job[0]))
        identify_build()
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            for job, (program, was_cached) in zip(
                jobs, pool.map(self.compile_job, jobs), strict=True
            ):
                self.programs[job] = program
                self.summary.num_cached += was_cached
        for launcher in launchers:
            if isinstance(cause := self.programs[launcher.text, launcher.gpu], str):
                refused[launcher.group] = cause
        for group, cause in refused.items():
            self.reject(group, cause)
            for node in group.results:
                self.ops.pop(node, None)
        return None if refused else (current, launchers)

    def rewrite(self, current: Plan, launchers: list[Launcher]) -> GraphModule:
        graph = Graph()
        made: dict[Node, Node] = {}
        sources = {node: x for x in launchers for node in x.group.results}

        def list_inputs(node: Node) -> list[Node]:
            if node not in sources:
                return list(node.all_input_nodes)
            return sources[node].symbol_inputs + sources[node].inputs

        def emit(node: Node) -> None:
            if node not in sources:
                made[node] = graph.node_copy(node, made.__getitem__)
                return
            launcher = sources[node]
            program = self.programs[launcher.text, launcher.gpu]
            assert isinstance(program, Program)
            operands = tuple(made[x] for x in list_inputs(node))
            call = graph.call_function(launcher.bind(program), operands)
            for index, result in enumerate(launcher.group.results):
                made[result] = graph.call_function(operator.getitem, (call, index))

        def get(node: Node) -> None:
            path = [node]
            while path:
                missing = [x for x in list_inputs(path[-1]) if x not in made]
                assert len(path) <= len(self.graph.nodes), "the groups form a cycle"
                if missing:
                    path.append(missing[0])
                elif (last := path.pop()) not in made:
                    emit(last)

        # Views and floating nodes wait for their first user, as their groups may
        # still be open here.
        for node in self.graph.nodes:
            if node in sources:
                group = sources[node].group
                if group.size and node is group.results[-1]:
                    get(node)
            elif node in current.left and node not in self.ops:
                get(node)
        return GraphModule(self.module, graph)

    def summarize(self, current: Plan, launchers: list[Launcher]) -> None:
        for launcher in launchers:
            nodes = launcher.group.nodes
            names = [get_op_name(x) for x in nodes if not self.ops[x].kind.is_view]
            self.summary.add_kernel(names or ["clone"], launcher.text)
        for node in current.left:
            if (
                node.op == "call_function"
                and hasattr(node.target, "tags")
                and not is_alias(node)
            ):
                causes = [
                    self.reasons.get(x) for x in node.users if get_call(x) is node
                ] or [self.reasons.get(node)]
                cause = next(filter(None, causes), "there is nothing to fuse it with")
                self.summary.add_leftover(get_op_name(node), cause)

    def run(self) -> GraphModule:
        start = time.perf_counter()
        while not (outcome := self.try_plan()):
            pass
        self.summarize(*outcome)
        result = self.rewrite(*outcome)
        self.summary.seconds = time.perf_counter() - start
        return result
