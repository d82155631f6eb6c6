"""What a user does on the page."""

import shlex

import pymupdf
from playwright.sync_api import expect

import pincite
from tests.commands import run

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
MARKUP = "<img src=x onerror=alert(1)><b>bold"


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")


def sheet(page, number):
    found = page.locator(f'.sheet[data-page="{number}"]')
    expect(found.locator("img")).to_be_visible()
    return found


def open_file(page, url, name):
    page.goto(url)
    page.locator(".card", has=page.get_by_text(name, exact=True)).click()


def come_back(page):
    """As from a terminal. The page then looks at the index at once, and not only on its timer."""
    page.evaluate("dispatchEvent(new Event('focus'))")


def downloaded(page):
    """The download's name, and the words under each of its highlights."""
    with page.expect_download() as download:
        page.get_by_label("Download the PDF").click()
    marks = pincite.load(download.value.path().read_bytes()).annotations
    return download.value.suggested_filename, [mark.text for mark in marks]


def shown_command(page, holding, **words):
    """The arguments of the command on the page, with the user's own `words` filled in."""
    program, *arguments = shlex.split(page.locator(".command", has_text=holding).first.inner_text())
    assert program == "pincite"
    return [words.get(argument, argument) for argument in arguments]


def follow_advice(page, holding, *more, **words):
    result = run(*shown_command(page, holding, **words), *more)
    assert result.exit_code == 0, result.stderr


def lock(path, password):
    with pymupdf.open(stream=path.read_bytes()) as pdf:
        pdf.save(path, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw=password)
    return path
