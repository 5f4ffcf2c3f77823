"""The manual's links, anchors and source paths lead to things that exist."""

import posixpath
import re

import pytest

from tests.support.manual import PAGES, ROOT, prose_of, spans_of

SOURCE_PATH = re.compile(r"(bots|cli|client|lab|netbench|server|shared|tests|examples)/[\w./-]*")


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """Each internal link, as a path from the root and an anchor."""
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        target = posixpath.join(posixpath.dirname(page), path) if path else page
        yield posixpath.normpath(target), anchor


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors_resolve(page):
    broken = [
        (target, anchor)
        for target, anchor in links_of(page)
        if not (ROOT / target).exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


@pytest.mark.parametrize("page", PAGES)
def test_the_source_paths_that_are_named_exist(page):
    paths = filter(SOURCE_PATH.fullmatch, spans_of(page))
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_links_to_every_page():
    assert set(PAGES) - {target for target, _ in links_of("README.md")} == {"README.md"}
