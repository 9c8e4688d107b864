"""Brings the pages that live outside `docs` into the site: the README, and the leaderboards."""

import json
import os
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[1]
INTERACTIVE = ROOT / "results/suite-4/index.html"
_PLACES = {
    ROOT / "README.md": "index.md",
    ROOT / "CHANGELOG.md": "changelog.md",
    ROOT / "CONTRIBUTING.md": "contributing.md",
    ROOT / "results/suite-4/leaderboard.md": "results/board.md",
    INTERACTIVE: "results/interactive.html",
    ROOT / "results/suite-3/leaderboard.md": "results/suite-3.md",
    ROOT / "results/suite-2/leaderboard.md": "results/suite-2.md",
    ROOT / "results/leaderboard.md": "results/suite-1.md",
}
_LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#]+(?=[)#])")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for source, place in _PLACES.items():
        files.append(File.generated(config, place, abs_src_path=str(source)))
    return files


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    """Links are written for the repository. This points them at the same pages of the site."""
    docs, source = Path(config.docs_dir), Path(str(page.file.abs_src_path))

    def relinked(link: re.Match[str]) -> str:
        target = (source.parent / link[0]).resolve()
        in_site = docs / _PLACES[target] if target in _PLACES else target
        return Path(os.path.relpath(in_site, (docs / page.file.src_uri).parent)).as_posix()

    return _LINK.sub(relinked, markdown)


@event_priority(-50)  # after the index has been written
def on_post_build(config: MkDocsConfig) -> None:
    """Point the interactive board at the site's pages, and tag what a search should find first.

    A tag outweighs a title that has the same words.
    """
    board = Path(config.site_dir, _PLACES[INTERACTIVE])
    page = re.sub(
        r'href="\.\./\.\./docs/([\w-]+)\.md"', r'href="../\1.html"', board.read_text("utf-8")
    )
    board.write_text(page, "utf-8")
    file = Path(config.site_dir, "search", "search_index.json")
    index = json.loads(file.read_text("utf-8"))
    for entry in index["docs"]:
        if entry["location"].startswith("reference/commands.html#"):
            entry["tags"] = sorted(set(re.findall(r"--\w+-[\w-]+", entry["text"])))
        if entry["location"] == "results/board.html":
            entry["tags"] = ["leaderboard"]
    file.write_text(json.dumps(index), "utf-8")
