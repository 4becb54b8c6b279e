"""Static facts read from the AMDGPU assembly that LLVM prints for one kernel."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

# First match wins.
CLASSES = {
    "matrix": ("v_mfma", "v_smfmac", "v_wmma", "v_swmmac"),
    "valu": ("v_",),
    "lds": ("ds_",),
    "vmem": ("buffer_", "global_", "flat_", "scratch_"),
    "hint": (
        "s_nop",
        "s_delay_alu",
        "s_wait_alu",
        "s_waitcnt_depctr",
        "s_clause",
        "s_setprio",
    ),
    "waitcnt": ("s_wait",),
    "barrier": ("s_barrier",),
    "salu": ("s_",),
}

_INSTRUCTION = re.compile(r"\t((?:[sv]|ds|buffer|global|flat|scratch)_\w+)")
_BLOCK = re.compile(r"\.L(BB\d+_\d+):|; %bb\.\d+:")
_LOOP_MEMBER = re.compile(r"in Loop: Header=(BB\d+_\d+)")
_DUAL_SECOND = re.compile(r":: (v_dual_\w+)")
_ENCODING_SUFFIX = re.compile(r"(_e32|_e64|_dpp|_sdwa)+$")


@dataclass(frozen=True)
class Listing:
    """One kernel's assembly, as the instructions of the whole and of each loop."""

    text: str
    instructions: list[str]
    loops: dict[str, list[str]]

    @classmethod
    def parse(cls, text: str) -> "Listing":
        """Find loops by LLVM's block comments; the peer's kernels do not nest them."""
        instructions: list[str] = []
        loops: dict[str, list[str]] = {}
        label = loop = None
        for line in text.splitlines():
            if block := _BLOCK.match(line):
                label, loop = block[1], None
            if "Loop Header" in line:
                loop = label
            elif member := _LOOP_MEMBER.search(line):
                loop = member[1]
            elif instruction := _INSTRUCTION.match(line):
                instructions.append(instruction[1])
                if loop is not None:
                    loops.setdefault(loop, []).append(instruction[1])
        return cls(text, instructions, loops)

    def hot_loop(self) -> tuple[str, list[str]]:
        """Label and body of the first loop with matrix work.

        A later one is the causal diagonal. Where LLVM left no such loop, this is the
        span from the first matrix instruction to the last.
        """
        for label, body in self.loops.items():
            if mix(body)["matrix"]:
                return label, body
        at = [
            i
            for i, name in enumerate(self.instructions)
            if name.startswith(CLASSES["matrix"])
        ]
        return "unrolled", self.instructions[at[0] : at[-1] + 1]

    def mnemonics(self) -> set[str]:
        """Distinct operations, without encoding suffixes; a dual issue has two."""
        names = [*self.instructions, *_DUAL_SECOND.findall(self.text)]
        return {_ENCODING_SUFFIX.sub("", name) for name in names}

    def resources(self) -> dict[str, int]:
        """Register, scratch and code sizes; `vgprs_total` includes the AGPRs."""
        return {
            "vgprs_total": self._number(r"\.vgpr_count:"),
            "vgprs": self._number("; NumVgprs:"),
            "agprs": self._number("; NumAgprs:") if "; NumAgprs:" in self.text else 0,
            "sgprs": self._number(r"\.sgpr_count:"),
            "vgpr_spills": self._number(r"\.vgpr_spill_count:"),
            "sgpr_spills": self._number(r"\.sgpr_spill_count:"),
            "scratch_bytes": self._number(r"\.private_segment_fixed_size:"),
            "static_lds_bytes": self._number(r"\.group_segment_fixed_size:"),
            "waves_per_simd_by_registers": self._number("; Occupancy:"),
            "code_bytes": self._number("; codeLenInByte ="),
        }

    def kernarg_bytes(self) -> int:
        """Size of the kernel argument segment."""
        return self._number(r"\.kernarg_segment_size:")

    def kernarg_offsets(self) -> list[int]:
        """Byte offset of each kernel argument, in order."""
        return [int(offset) for offset in re.findall(r"\.offset:\s+(\d+)", self.text)]

    def _number(self, key: str) -> int:
        found = re.search(rf"{key}\s+(\d+)", self.text)
        if found is None:
            raise ValueError(f"the assembly has no {key!r} entry")
        return int(found[1])


def mix(instructions: Iterable[str]) -> dict[str, int]:
    """Count instructions by class; a dual issue counts once."""
    counts = Counter(
        next(kind for kind, prefixes in CLASSES.items() if name.startswith(prefixes))
        for name in instructions
    )
    return {kind: counts[kind] for kind in CLASSES} | {"total": counts.total()}
