# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Decides which nodes share a kernel, and which values go through memory.

A forward sweep starts a group at each anchor: a contraction, a pool or a reduction.
The pointwise ops after it join for as long as the group is *open*, which ends when
anything outside has used one of its values. So groups never form a cycle. Views belong
to no group, and neither do pointwise ops that find none open; those are *floating*.

A backward sweep then asks who needs each value. A view or a floating node is computed
again by every group that needs it, unless that would repeat real work or feed a
contraction. Floating nodes that must be stored share a kernel with all that are first
needed at the same place. What no kernel gives, PyTorch does.
"""

import operator
from collections import defaultdict
from dataclasses import dataclass, field

import torch
from torch.fx import Graph, Node

from pumice.torch.lowering import Kind, Op
from pumice.torch.module import is_static
from pumice.torch.tensors import count_elements, get_fake, get_shape

aten = torch.ops.aten

# These keep a module far within Pumice's limits, and quick to compile.
_MAX_MEMBERS, _MAX_FLOATING, _MAX_RESULTS = 64, 32, 16
# With more rows, each product fills the chip and is better off with its own tiles.
_MAX_SHARED_ROWS = 512


@dataclass(eq=False)
class Group:
    anchor: Node | None = None
    # In the order of the graph, with the views and whatever else it repeats.
    nodes: list[Node] = field(default_factory=list)
    results: list[Node] = field(default_factory=list)
    size: int = 0
    is_open: bool = True
    # Whether it has the softmax of an attention, and not yet the second product.
    has_scores: bool = False


@dataclass
class Plan:
    groups: list[Group]
    # The nodes that PyTorch runs.
    left: set[Node]


def is_covered(node: Node, ops: dict[Node, Op]) -> bool:
    """Whether it has several results, and kernels can give all that are used."""
    return (
        isinstance(get_fake(node), tuple | list)
        and bool(node.users)
        and all(x in ops for x in node.users)
    )


class _Planner:
    def __init__(self, graph: Graph, ops: dict[Node, Op]) -> None:
        self.nodes, self.ops = list(graph.nodes), ops
        self.homes: dict[Node, Group] = {}
        # The groups that a view or a floating node reads, and how many floating
        # nodes lie in a row behind it.
        self.roots: dict[Node, set[Group]] = defaultdict(set)
        self.depths: dict[Node, int] = defaultdict(int)
        self.first_users: dict[Node, Node] = {}
        # The nodes that follow from the graph's inputs with no kernel between.
        self.early: set[Node] = set()
        # Each group that needs a node, and whether it must come from memory.
        self.needs: dict[Node, dict[Group, bool]] = defaultdict(dict)
        # The same groups, with those that need a view of it.
        self.readers: dict[Node, set[Group | None]] = defaultdict(set)
        self.left: set[Node] = set()
        self.wanted: set[Node] = set()
        self.floating: dict[tuple[object, object], Group] = {}
        self.floating_groups: list[Group] = []

    def is_view(self, node: Node) -> bool:
        return node in self.ops and self.ops[node].kind.is_view

    def get_base(self, node: Node) -> Node:
        while self.is_view(node):
            node = self.ops[node].operands[0]
        return node

    def get_source(self, node: Node) -> Node:
        """Looks through the views that keep every element once."""
        while self.is_view(node):
            operand = self.ops[node].operands[0]
            if count_elements(operand) != count_elements(node):
                break
            node = operand
        return node

    # The forward sweep

    def use(self, node: Node, user: Node, group: Group | None) -> None:
        pending = [node]
        while pending:
            node = pending.pop()
            if node in self.homes:
                self.homes[node].is_open &= self.homes[node] is group
            elif node in self.ops and (
                node not in self.first_users or self.is_view(node)
            ):
                self.first_users.setdefault(node, user)
                pending += self.ops[node].operands

    def can_join(self, node: Node, group: Group) -> bool:
        """Whether a pointwise node can be computed where `group` has its operands."""
        assert group.anchor
        anchor = self.ops[group.anchor]
        # A reduction's rows meet their source again.
        rows = get_shape(anchor.operands[0]) if anchor.kind is Kind.REDUCTION else None
        return all(
            self.homes.get(self.get_source(x)) is group
            and (count_elements(x) == count_elements(node) or get_shape(node) == rows)
            for x in self.ops[node].operands
            if group in self.roots[x]
        )

    def feeds_matmul(self, node: Node) -> bool:
        while len(node.users) == 1:
            (user,) = node.users
            op = self.ops.get(user)
            if op and op.kind is Kind.MATMUL:
                return op.stored[0] is node
            if not self.is_view(user) and user.target != aten._to_copy.default:
                break
            node = user
        return False

    def find_sibling(self, node: Node) -> Group | None:
        """Small products of the same rows, such as Q, K and V, share a launch."""
        op, rows = self.ops[node], get_shape(node)[0]
        if not is_static(rows) or rows > _MAX_SHARED_ROWS:
            return None
        for user in op.stored[0].users:
            group = self.homes.get(user)
            if (
                group
                and group.anchor is user
                and group.is_open
                and self.ops[user].stored[:1] == op.stored[:1]
                and not any(group in self.roots[x] for x in op.operands)
                and group.size < _MAX_MEMBERS
            ):
                return group
        return None

    def find_home(self, node: Node) -> Group | None:
        op = self.ops[node]
        sources = [self.homes.get(self.get_source(x)) for x in op.operands]
        groups = [g for g in sources if g and g.is_open and g.size < _MAX_MEMBERS]
        if op.kind is Kind.POINTWISE:
            groups = [g for g in groups if g.anchor and self.can_join(node, g)]
            return max(groups, key=operator.attrgetter("anchor"), default=None)
        if op.target in (aten.mm.default, aten.addmm.default):
            return self.find_sibling(node)
        if not groups or not groups[0].anchor:
            return None
        group, anchor = groups[0], self.ops[groups[0].anchor]
        is_batched = anchor.target in (aten.bmm.default, aten.baddbmm.default)
        if op.target == aten._softmax.default and is_batched:
            keys = get_shape(groups[0].anchor)[-1]
            rank = len(get_shape(node))
            if node.args[1] % rank == rank - 1 and get_shape(node)[-1] == keys:
                group.has_scores = self.feeds_matmul(node)
            return group if group.has_scores else None
        if op.target == aten.bmm.default and group.has_scores:
            group.has_scores = False
            return group if group not in self.roots[op.stored[1]] else None
        return None

    def assign(self, node: Node) -> None:
        if is_covered(node, self.ops):
            return
        op = self.ops.get(node)
        operands = op.operands if op else node.all_input_nodes
        if node.op == "placeholder":
            self.early.add(node)
        home = self.find_home(node) if op and not op.kind.is_view else None
        if op and not home:
            depth = max((self.depths[x] for x in operands), default=0) + 1
            if not op.kind.is_anchor and (depth < _MAX_FLOATING or op.kind.is_view):
                self.roots[node] = set().union(*(self.roots[x] for x in operands))
                self.depths[node] = depth
                if self.early.issuperset(operands):
                    self.early.add(node)
                return
            home = Group(node if op.kind.is_anchor else None)
        for operand in operands:
            self.use(operand, node, home)
        if home:
            home.size += 1
            self.homes[node], self.roots[node] = home, {home}

    # The backward sweep

    def is_cheaper_to_repeat(self, node: Node) -> bool:
        """Whether it comes of one large tensor that is narrower, or stored anyway."""
        op = self.ops[node]
        bases = {self.get_base(x) for x in op.operands}
        large = [x for x in bases if count_elements(x) == count_elements(node)]
        if op.kind is not Kind.POINTWISE or len(large) != 1:
            return not bases
        base, home = large[0], self.homes.get(node)
        is_stored = base in self.wanted or bool(self.readers[base] - {home})
        return get_fake(base).itemsize < get_fake(node).itemsize or (
            home is not None and self.homes.get(base) is home and is_stored
        )

    def leave(self, node: Node) -> None:
        self.left.add(node)
        self.wanted.update(node.all_input_nodes)

    def find_floating_home(self, node: Node) -> Group:
        user = None if node in self.early else self.first_users.get(node, node)
        key = user, get_fake(node).device
        last = self.floating.get(key)
        # A group that needs the node would compute it again, for each of its elements.
        if not last or last in self.needs[node] or len(last.results) == _MAX_RESULTS:
            self.floating[key] = Group()
            self.floating_groups.append(self.floating[key])
        return self.floating[key]

    def settle(self, node: Node) -> None:
        op, needs = self.ops.get(node), self.needs[node]
        is_wanted = node in self.wanted
        if not op:
            # Attention counts as random, even with no dropout.
            if (
                is_wanted
                or needs
                or (node.is_impure() and not is_covered(node, self.ops))
            ):
                self.leave(node)
            return
        home = self.homes.get(node)
        others = [is_strict for group, is_strict in needs.items() if group is not home]
        is_shared = len(others) > (home is None) and not self.is_cheaper_to_repeat(node)
        if op.kind.is_view:
            if is_wanted:
                self.leave(node)
        elif is_wanted or any(others) or is_shared:
            is_alone = not home and not any(
                self.get_base(x) in self.ops for x in op.operands
            )
            if is_alone and not others:
                self.leave(node)
                return
            home = home or self.find_floating_home(node)
            home.results.insert(0, node)
            needs = {home: False}
        for group, is_strict in needs.items():
            group.nodes.insert(0, node)
            for x in op.operands:
                is_stored = is_strict if op.kind.is_view else x in op.stored
                self.needs[x][group] = self.needs[x].get(group, False) or is_stored
                self.readers[self.get_base(x)].add(group)

    def run(self) -> Plan:
        for node in self.nodes:
            self.assign(node)
        for node in reversed(self.nodes):
            self.settle(node)
        groups = dict.fromkeys([*self.homes.values(), *self.floating_groups])
        return Plan([group for group in groups if group.results], self.left)


def plan(graph: Graph, ops: dict[Node, Op]) -> Plan:
    """`ops` has the nodes that a kernel can compute."""
    return _Planner(graph, ops).run()
