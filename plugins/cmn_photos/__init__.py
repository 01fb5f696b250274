"""The ``photos`` template. Torch is imported only when its weights are asked for."""

from cmn_studio.plugin import Template, resource

TEMPLATE = Template(
    summary="Everyday photos: any word is a predicate, with no training",
    knowledge=(resource("photos", "photos.pl"),),
)
