"""The manual's links lead somewhere, and so do the mentions of its pages in the code."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted({path.resolve() for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/**/*.md")]})


def prose(page):
    return re.sub(r"^ *```.*?^ *```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """The anchors that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    destination = page.parent / path if path else page
    return destination.exists() and (not anchor or anchor in anchors(destination))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_resolves(page):
    links = re.findall(r"\]\((?!https?://)([^)\s]+)\)", prose(page))
    assert [link for link in links if not resolves(page, link)] == []


def test_every_page_that_the_code_names_exists():
    files = [path for folder in ("src", "scenarios") for path in (ROOT / folder).rglob("*") if path.is_file()]
    named = {page for path in files for page in re.findall(r"\bdocs/[\w/-]+\.md", path.read_text(errors="replace"))}
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []
