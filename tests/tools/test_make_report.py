import json
import re
from html.parser import HTMLParser
from pathlib import Path

from scored import write_changes, write_systems
from support import refusal, run


class Page(HTMLParser):
    def __init__(self, name):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(Path(name).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href", "xlink:href")]

    def handle_data(self, text):
        self.texts.append(text.strip())


def test_one_page_holds_everything_and_users_text_stays_text():
    write_systems({"a": 3, "b": 1}, name="<script>{}</script>".format)
    names = ["_<img/src=x>$\\oops$", "说话人&amp;"]
    options = "--key key.lst --by gender --title '</title><script>' --plots plots --plot-format pdf -o report.html"
    table = run(f"MakeReport --scores a.txt b.txt {options} --names", *names).out
    eer = json.loads(run("ComputeMetrics --scores a.txt --key key.lst --json").out)["eer"]
    assert re.search(rf"^{re.escape(names[0])} +{100 * eer:.2f} \[", table, re.MULTILINE)
    page = Page("report.html")
    assert not {"script", "img", "link"} & set(page.tags) and all(link.startswith("#") for link in page.links)
    assert page.tags.count("svg") == 3
    assert {*names, "By gender", "worse", f"{100 * eer:.2f}"} <= set(page.texts)
    assert any(text.startswith(names[0]) and text.endswith(f"{eer:.2%}") for text in page.texts)  # the DET's legend
    assert any(text.startswith("<script>") for text in page.texts)  # a worst speaker
    plots = {path.name: path.read_bytes()[:4] for path in Path("plots").iterdir()}
    assert plots == dict.fromkeys(("det.pdf", "distributions.pdf", "bayes-error.pdf"), b"%PDF")


def test_draws_the_score_over_time_against_the_truth():
    write_changes()
    table = run("MakeReport --scores windows.h5 --truth truth.rttm --threshold 0 --lock-after 1 -o report.html").out
    assert "2 of 3" in table and "decided" in table
    texts = {" ".join(text.split()) for text in Page("report.html").texts}
    assert {"owner unnoticed (slowest to lock)", "owner control (false lock)", "someone else"} <= texts


def test_two_files_of_one_name_are_refused():
    write_systems({"x/a": 2, "y/a": 1})
    assert "--names" in refusal("MakeReport --scores x/a.txt y/a.txt --key key.lst -o report.html")
