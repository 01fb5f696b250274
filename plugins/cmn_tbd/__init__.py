"""The ``tbd`` template."""

from cmn_studio.plugin import Template

TEMPLATE = Template(summary="Transparency-by-Design modules on feature maps")
