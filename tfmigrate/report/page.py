"""Self-contained HTML pages: no script, no request, and users' text stays text."""

import base64
import io
from typing import TYPE_CHECKING, Any

import jinja2

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURE_DPI = 144

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("tfmigrate.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, /, **context: Any) -> str:
    return _templates.get_template(template).render(context)


def figure_uri(figure: "Figure") -> str:
    """The figure as the `src` of an image."""
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=FIGURE_DPI)
    return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
