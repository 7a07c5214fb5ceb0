"""The server's page, in Chromium or Chrome."""

import os
import shutil
from contextlib import contextmanager
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright
from servers import in_a_thread

import fenlei

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(
    not BROWSER and not os.environ.get("CI"), reason="chromium is not on the PATH"
)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=["--disable-quic", "--disable-gpu"])


@contextmanager
def opened(browser, classifier):
    """The page must ask only its own server for anything, and raise no error."""
    with in_a_thread(classifier) as client, browser.new_page() as page:
        addresses, errors = [], []
        page.on("request", lambda request: addresses.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        page.goto(str(client.base_url))
        yield page
        assert [each for each in addresses if not each.startswith(str(client.base_url))] == []
        assert errors == []


def classify(page, text):
    page.get_by_role("textbox").fill(text)
    page.get_by_role("button").click()


def test_a_person_sees_the_labels_and_the_words_that_decided(browser, topics):
    with opened(browser, fenlei.load(topics)) as page:
        classify(page, "今天我们关注足球")
        expect(page.locator(".label")).to_have_text(["体育"])
        expect(page.locator(".word").first).to_contain_text("足球")
        classify(page, " ")
        expect(page.locator("#notice")).to_contain_text("No label")
        classify(page, "球" * 10_001)
        expect(page.locator("#notice")).to_contain_text("10,000 characters at most")


def test_each_line_is_a_turn_of_a_dialogue(browser, intents):
    with opened(browser, fenlei.load(intents)) as page:
        page.get_by_role("textbox").fill("股票银行\n好的\n\n还有呢")
        page.keyboard.press("Control+Enter")
        expect(page.locator(".label")).to_have_text(["财经"])
        expect(page.locator(".turn").first).to_contain_text("股票银行")


def test_markup_in_a_label_or_a_text_stays_text(browser, topics):
    classifier = fenlei.load(topics)
    marked = {f"<img src=x>{label}": count for label, count in classifier.label_counts.items()}
    with opened(browser, replace(classifier, label_counts=marked)) as page:
        classify(page, "<svg>足球比赛。今天")
        expect(page.locator(".label")).to_have_text(["<img src=x>体育"])
        expect(page.locator(".sentence").first).to_contain_text("<svg>足球比赛")
        assert page.locator("img, svg").count() == 0
