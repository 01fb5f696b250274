"""The ``digits`` template."""

from cmn_studio.plugin import Template

TEMPLATE = Template(summary="Addition over samples of several digit images")
