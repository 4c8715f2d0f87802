"""Keep a published folder small: the record, and what its page of findings uses."""

from __future__ import annotations

import re

from lightsbench.record.frames import load
from lightsbench.record.store import Folder, record_path
from lightslab import InputError

# The files that `write_report` makes with no options, and so can always make again.
_REBUILDABLE = re.compile(
    r"runs\.csv|report\.html"
    r"|(summary|comparisons|pooled|medians|solution-sizes|levels)\.(csv|md|tex)"
    r"|(runtime|solution-size|cactus|profile|scatter|phases|anytime)(-\d+)?\.(png|pdf)"
)


def delete_unused(folder: Folder) -> list[str]:
    """Delete the report's files that the folder's README.md does not mention, and name them."""
    out = record_path(folder).parent
    load(out)  # they can be made again only from a record that opens
    if not (page := out / "README.md").is_file():
        raise InputError(f"there is no {page}: write the page first, as its links say what to keep")
    mentioned = set(re.findall(r"[\w-]+\.\w+", page.read_text("utf-8", "replace")))
    names = sorted(path.name for path in out.iterdir())
    unused = [name for name in names if _REBUILDABLE.fullmatch(name) and name not in mentioned]
    for name in unused:
        (out / name).unlink()
    return unused
