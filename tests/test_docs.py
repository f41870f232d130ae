"""Every example in the README, the docs and the docstrings runs."""

import doctest
import importlib
import pkgutil
import re
import shlex
from pathlib import Path

import pytest
from PIL import Image

import rima
from command import rima_status
from recordings import write_video

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture(autouse=True)
def example_files(tmp_path, monkeypatch):
    """A folder with the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    larynx = rima.simulate_larynx(120, (128, 128), length=0.6)
    for folder in ("study", "marks", "examples", "pictures"):
        Path(folder).mkdir()
    for name in ("recording.avi", "study/a.avi", "study/b.avi"):
        write_video(Path(name), larynx.video, "rawvideo")
    for frame in range(0, 20, 4):
        Image.fromarray(larynx.masks[frame]).save(f"marks/{frame}.png")
    widest = larynx.area.argmax()
    for name in ("picture.png", "examples/a.png", "pictures/a.png"):
        Image.fromarray(larynx.video[widest]).save(name)
    Image.fromarray(larynx.masks[widest]).save("examples/a_mask.png")


def examples(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page)], ids=lambda page: page.name
)
def test_the_examples_of_a_page_run_in_order(page):
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in code.splitlines():
            program, *words = shlex.split(line, comments=True)
            assert program == "rima" and "--scheduler" not in words, (
                f"{line}: put it in a text block"
            )
            assert rima_status(*words) == 0, line


def test_the_examples_in_docstrings_run():
    modules = pkgutil.walk_packages(rima.__path__, "rima.")
    names = [module.name for module in modules if not module.name.endswith("__main__")]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(result.attempted for result in results) > 20
    assert sum(result.failed for result in results) == 0


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            file = page.parent / target if target else page
            assert file.exists(), f"{page.name}: {target}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", file.read_text("utf-8").lower(), re.M)
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert anchor in anchors, f"{page.name}: {target}#{anchor}"
