# A kernel's name, config or arch cannot add text to what is written about it.
#
# RUN: rm -rf %t && mkdir %t && %python %s %t

import json
import sys
from html.parser import HTMLParser
from pathlib import Path

from pumice_tool import INVALID
from wary import passes, refuses

folder = Path(sys.argv[1])
code, launch = folder / "k.hsaco", folder / "k.json"


def quote(text):
    return '"' + "".join(f"\\{byte:02X}" for byte in text.encode()) + '"'


def module(name, arch="gfx942"):
    """It uses LDS, a literal and the device library, whose names could clash."""
    values = ", ".join(f"{i * i % 7}.0" for i in range(32))
    return f"""
    !t = !migraphx.shaped<32x32xf32, 32x1>
    func.func @{quote(name)}(%a: !t, %b: !t) -> !t
        attributes {{rock.arch = {quote(arch)}}} {{
      %0 = migraphx.dot %a, %b : !t, !t -> !t loc({quote(name)}:1:1)
      %1 = migraphx.literal(dense<[{values}]> : tensor<32xf32>) : <32xf32, 1>
      %2 = migraphx.multibroadcast %1 {{out_lens = [32, 32]}}
        : <32xf32, 1> -> <32x32xf32, 0x1>
      %3 = migraphx.pow %2, %0 : <32x32xf32, 0x1>, !t -> !t
      return %3 : !t
    }}"""


def pumice(command, text, *flags):
    return passes("pumice", command, "-", *flags, text=text).decode()


def symbols(path):
    lines = passes("llvm-nm", "--extern-only", "-j", path).decode().splitlines()
    return {line for line in lines if not line.startswith("__hip_cuid")}


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(pumice("explain", text, "--html=-"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, attributes))

    def handle_data(self, data):
        self.texts.append(data)


def check_code(name, text, *flags):
    pumice("compile", text, "-o", code, "--launch-json", launch, *flags)
    assert json.loads(launch.read_text())["symbol"] == name
    assert symbols(code) == {name, name + ".kd"}, symbols(code)
    passes("pumice", "sim", launch)


def check_assembly(name, text):
    assembly = pumice("compile", text, "--emit", "asm")
    target = ("-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942")
    passes("llvm-mc", *target, "-filetype=obj", "-o", folder / "k.o", text=assembly)
    assert symbols(folder / "k.o") == {name, name + ".kd"}


plain = module("plain")
HOSTILE = """a"); int x; /* ??/ {0} */ '</title><script>&amp; , "k": 1; s_nop 0 #\\"""
for name in (HOSTILE, "1 2", "null"):
    check_code(name, module(name))
    check_code(name, module(name), "--route", "hip")
for name in ("null", "s0", "a.b$c"):
    check_assembly(name, module(name))

page = Page(module(HOSTILE))
assert page.tags == Page(plain).tags
assert HOSTILE + " on gfx942" in page.texts
assert pumice("tune", module(HOSTILE)) == pumice("tune", plain)

for name in ("a\nb", "a\tb", "a\rb", "a\0b", "é", ".text", "llvm.trap"):
    for form in ("hsaco", "asm", "hip"):
        command = ("pumice", "compile", "-", "-o", "-", "--emit", form)
        refuses(INVALID, "printable ASCII", *command, text=module(name))

# Thread code brings its own config, which is only reported.
config = "\n#error injected\n\\"
thread = pumice("compile", plain, "--emit", "thread")
thread = thread.replace(
    'perf_config = "', "perf_config = " + quote(config)[:-1] + "\\FF"
)
check_code("plain", thread, "--route", "hip")
assert json.loads(launch.read_text())["perf_config"].startswith(config + "\ufffdgemm:")
