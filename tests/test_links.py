"""Every link in the manual, and every page that the code names, exists."""

import re

import pytest
from reference import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "config/README.md"]
CODE = ("src/**/*.py", "src/**/*.html", "benchmarks/*.py", "config/**/*.yaml", "profiles/*/*.yaml")


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(ROOT)))
def test_relative_links_resolve(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))
    assert [link for link in links if not resolves(page, link)] == []


def test_the_pages_that_the_code_names_exist():
    texts = (path.read_text(encoding="utf-8") for pattern in CODE for path in ROOT.glob(pattern))
    named = {page for text in texts for page in re.findall(r"docs/[a-z-]+\.md", text)}
    assert "docs/verdict.md" in named
    assert [page for page in named if not (ROOT / page).exists()] == []
