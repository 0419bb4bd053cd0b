"""The manual points only at pages, headings and flags that exist."""

import re

import pytest

from support import ROOT, run

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), f"{name}#{anchor}"


@each_page
def test_commands_use_their_tools_flags(page):
    text = page.read_text().replace("\\\n", " ")
    for tool, arguments in re.findall(r"(?:^ *|`)([A-Z][A-Za-z]+) +((?:[\w./-]+ +)?--[^`|&#\n]*)", text, re.MULTILINE):
        if tool != "Tool" and ".cfg" not in arguments:
            known = set(re.findall(r"--[\w-]+", run(f"{tool} --help").out))
            assert set(re.findall(r"--[\w-]+", arguments)) <= known, f"{tool} {arguments}"
