"""Follows the links of every Markdown page in a folder.

Usage: check_links.py FOLDER
"""

import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).parents[2] / "Docs" / "Inputs"))
from check_manual import find_broken_links  # noqa: E402

folder = Path(sys.argv[1])
pages = sorted(folder.rglob("*.md"))
broken = [(page, link) for page in pages for link in find_broken_links(page)]
for page, link in broken:
    print(f"{page.relative_to(folder)}: the link to {link} leads nowhere")
sys.exit(bool(broken) or not pages)
