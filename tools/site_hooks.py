"""Brings into the site what lives outside `docs`: the README, the boards, the baselines' code."""

import json
import os
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from ggr_agents.benchmark.contestants import BASELINES
from ggr_agents.benchmark.suite import CURRENT, NUMBERS

ROOT = Path(__file__).resolve().parents[1]
BOARD = ROOT / f"results/suite-{CURRENT}/leaderboard.md"
INTERACTIVE = BOARD.with_name("index.html")
_SOURCES = {
    ROOT / "agents/ggr_agents" / each.source: f"source/{Path(each.source).stem}.md"
    for each in BASELINES.values()
}
_PAGES = {
    ROOT / "README.md": "index.md",
    ROOT / "CHANGELOG.md": "changelog.md",
    ROOT / "CONTRIBUTING.md": "contributing.md",
    BOARD: "results/board.md",
    INTERACTIVE: "results/interactive.html",
    ROOT / "results/leaderboard.md": "results/suite-1.md",
    **{ROOT / f"results/suite-{n}/leaderboard.md": f"results/suite-{n}.md" for n in NUMBERS[1:-1]},
}
_PLACES = _PAGES | _SOURCES
_LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#]+(?=[)#])")
_HTML_LINK = re.compile(r'(?<=href=")(?!\w+:)[^"#]+(?=")')


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for source, place in _PAGES.items():
        files.append(File.generated(config, place, abs_src_path=str(source)))
    for source, place in _SOURCES.items():
        files.append(File.generated(config, place, content=_listing(source)))
    return files


def _listing(source: Path) -> str:
    """A page with the code of a file, or of a folder's files."""
    parts = [f"---\nsearch: {{exclude: true}}\n---\n# {source.relative_to(ROOT / 'agents')}"]
    for file in sorted(source.glob("[!_]*.py")) if source.is_dir() else [source]:
        parts += [f"## {file.name}", f"````python\n{file.read_text('utf-8')}````"]
    return "\n\n".join(parts)


def _in_site(link: str, source: Path, place: str) -> str:
    """A link of the repository's file `source`, for the same file at this place of the site."""
    target = (source.parent / link).resolve()
    docs = ROOT / "docs"
    in_site = docs / _PLACES[target] if target in _PLACES else target
    return Path(os.path.relpath(in_site, (docs / place).parent)).as_posix()


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    """Links are written for the repository. This points them at the same pages of the site."""
    if page.file.abs_src_path is None:  # a listing
        return markdown
    source = Path(page.file.abs_src_path)
    if source.name == BOARD.name:
        page.meta["hide"] = ["toc"]  # the tables need its room
    return _LINK.sub(lambda link: _in_site(link[0], source, page.file.src_uri), markdown)


@event_priority(-50)  # after the index has been written
def on_post_build(config: MkDocsConfig) -> None:
    """Point the interactive board at the site's pages, and tag what a search should find first.

    A tag outweighs a title that has the same words.
    """
    board = Path(config.site_dir, _PLACES[INTERACTIVE])

    def relinked(link: re.Match[str]) -> str:
        return _in_site(link[0], INTERACTIVE, _PLACES[INTERACTIVE]).removesuffix(".md") + ".html"

    board.write_text(_HTML_LINK.sub(relinked, board.read_text("utf-8")), "utf-8")
    file = Path(config.site_dir, "search", "search_index.json")
    index = json.loads(file.read_text("utf-8"))
    for entry in index["docs"]:
        if entry["location"].startswith("reference/commands.html#"):
            entry["tags"] = sorted(set(re.findall(r"--\w+-[\w-]+", entry["text"])))
        if entry["location"] == "results/board.html":
            entry["tags"] = ["leaderboard"]
    file.write_text(json.dumps(index), "utf-8")
