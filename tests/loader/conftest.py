import pytest

from pincite.loader import ocr_available
from tests.commands import need


@pytest.fixture
def tesseract():
    need(ocr_available(), "Tesseract's English data (Debian: tesseract-ocr-eng)")
