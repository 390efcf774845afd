"""What the page's scripts and layout do, in Firefox.

Playwright, which drives the other tests, needs commands that Debian's Firefox lacks.
"""

import re
import shutil
from base64 import b64decode

import pandas as pd
import pytest
from synthetic import ODD_NAMES

webdriver = pytest.importorskip("selenium.webdriver")
WebDriverWait = pytest.importorskip("selenium.webdriver.support.wait").WebDriverWait
SHOWN = "#sample-table tbody tr:not([hidden]) td:first-child"


class Reader:
    def __init__(self, driver):
        self.driver, self.run = driver, driver.execute_script

    def open(self, out, place=""):
        self.driver.get("about:blank")
        self.driver.get((out / "report.html").as_uri() + place)
        self.settle()

    def settle(self):
        """The explorer is the last script to finish, so a fault in any leaves it busy."""
        self.wait("document.querySelector('#explorer[aria-busy=false]')")

    def wait(self, condition):
        WebDriverWait(self.driver, 30).until(lambda _: self.run(f"return !!({condition})"))

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(x => x.textContent)"
        return self.run(script, selector)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not (program and (geckodriver := shutil.which("geckodriver"))):
        pytest.skip("Firefox or geckodriver is not installed")
    options, downloads = webdriver.FirefoxOptions(), tmp_path_factory.mktemp("downloads")
    options.binary_location = program
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
        reader = Reader(driver)
        reader.downloads = downloads
        yield reader


@pytest.mark.parametrize("name", ["odd", "noise", "nested", "gradient", "imported"])
def test_a_report_is_whole_and_fits_a_phone(firefox, study, tmp_path, name):
    # Firefox's window cannot be made so narrow, but a frame can.
    shutil.copy(study(name).out / "report.html", tmp_path)
    (tmp_path / "phone.html").write_text('<iframe src="report.html" width="390" height="700">')
    firefox.driver.get((tmp_path / "phone.html").as_uri())
    firefox.driver.switch_to.frame(0)
    firefox.settle()
    firefox.run("document.querySelectorAll('details').forEach(each => each.open = true)")
    firefox.wait("[...document.images].every(each => each.naturalWidth)")
    assert firefox.run("return document.documentElement.scrollWidth") <= 390


def test_a_name_is_found_whatever_the_filter_and_survives_a_reload(firefox, study):
    firefox.open(study("odd").out, "#samples?cluster=1&firmness=other")
    assert firefox.texts("h1") == [" ".join(ODD_NAMES)]
    firefox.find("#search").send_keys("s15")
    assert firefox.texts(SHOWN) == ["s15"]
    firefox.driver.refresh()
    firefox.settle()
    assert firefox.texts(SHOWN) == ["s15"]


def test_a_named_pair_has_the_tables_values(firefox, study):
    out = study("odd").out
    consensus, eligible = (
        pd.read_csv(out / f"coclustering/ward/k2.{name}.tsv", sep="\t", index_col=0)
        for name in "CE"
    )
    firefox.open(out, "#explorer?method=ward&k=2&a=s3&b=s15")
    told = re.search(r"C = ([\d.]+), E = (\d+)", firefox.texts("#pair-values")[0])
    assert float(told[1]) == pytest.approx(consensus.s3["s15"], abs=5.1e-4)
    assert int(told[2]) == eligible.s3["s15"]


def test_a_figures_table_is_saved(firefox, study):
    firefox.open(study("odd").out)
    firefox.find("#figure-answer [data-kind=tsv]").click()
    saved = firefox.downloads / "answer.tsv"
    WebDriverWait(firefox.driver, 30).until(lambda _: saved.exists() and saved.stat().st_size)
    assert len(pd.read_csv(saved, sep="\t")) == 20


def test_a_filter_does_not_shorten_the_printout(firefox, study):
    firefox.open(study("odd").out, "#samples?q=s15")
    firefox.run(
        "addEventListener('beforeprint', () => "
        "window.printed = document.querySelectorAll(arguments[0]).length)",
        SHOWN,
    )
    assert b64decode(firefox.driver.print_page()).startswith(b"%PDF")
    assert firefox.run("return window.printed") == 20
    assert firefox.texts(SHOWN) == ["s15"]
