"""What a user does on the page."""

from playwright.sync_api import expect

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
