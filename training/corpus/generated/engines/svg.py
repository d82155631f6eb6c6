"""Pictures as SVG, for the engines that take it."""

from base64 import b64encode
from html import escape

from training.corpus.generated.model import Picture


def to_svg(picture: Picture) -> str:
    width, height = picture.width, picture.height
    shapes = [
        f'<rect x="{x}" y="{y}" width="{w}" height="{h}" fill="{c}"/>' for x, y, w, h, c in picture.rects
    ]
    if picture.photo:
        shapes.append(
            f'<image width="{width}" height="{height}" preserveAspectRatio="none" '
            f'xlink:href="data:image/png;base64,{b64encode(picture.photo).decode()}"/>'
        )
    shapes += [
        f'<text x="{x}" y="{y}" font-family="{run.font.family}" font-size="{run.font.size}" '
        f'font-weight="{run.font.weight}" fill="{run.font.color}">{escape(run.text)}</text>'
        for x, y, run in picture.labels
    ]
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}">{"".join(shapes)}</svg>'
    )
