"""Modules that know the concept that they are attached to."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Self

from torch import nn

from cmn_studio.errors import StudioError
from cmn_studio.syntax.writer import write

Concept = str | int
Modules = Mapping[Any, nn.Module] | Iterable[nn.Module] | nn.Module | None
"""Modules by name, or attached ones, or a network that has attached ones among its parts."""

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


class CogModule(nn.Module):
    """A ``torch.nn.Module`` in every way, which rules can also call by its concept.

    The concept is the class's name, ``ZebraNet`` as ``zebra_net``, unless one is given here or to
    ``attach``. Where a class has another base too, that gets all arguments but ``concept=``.
    """

    # Private and mangled, so that no attribute of an existing module can meet it.
    __concept: Concept | None = None

    def __init__(self, *args: Any, concept: Concept | None = None, **kwargs: Any) -> None:
        bases = type(self).__mro__
        if len(args) == 1 and concept is None and bases[bases.index(CogModule) + 1] is nn.Module:
            concept, args = args[0], ()
        super().__init__(*args, **kwargs)
        self.__concept = concept

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if isinstance(value, nn.Module) and name in vars(CogModule):
            vars(self)[name] = value  # A part called ``execute`` goes before the method.

    def attach(self, concept: Concept) -> Self:
        self.__concept = concept
        return self

    def attached_to(self) -> Concept:
        default = _WORD_START.sub("_", type(self).__name__).lower()
        return default if self.__concept is None else self.__concept

    def evaluate(self, *arguments: str) -> str:
        """The query that holds with the probability that this module gives. It runs nothing."""
        return f"evaluate({', '.join([write(self.attached_to()), *arguments])})"

    def execute(self, *arguments: str) -> str:
        """The term for this module's tensor, as another module's argument. It runs nothing."""
        return f"nn({write(self.attached_to())}, [{', '.join(arguments)}])"


def by_name(modules: Modules) -> dict[str, nn.Module]:
    """Names are text here, also for modules that are attached to numbers."""
    if isinstance(modules, Mapping | nn.ModuleDict):
        named = {str(name): module for name, module in modules.items()}
        for name, module in named.items():
            if not isinstance(module, nn.Module):
                raise StudioError(f"the module {name} must be a torch.nn.Module")
        return named
    found: dict[str, nn.Module] = {}
    is_network = isinstance(modules, nn.Module)
    for given in [modules] if isinstance(modules, nn.Module) else modules or ():
        parts = given.modules() if isinstance(given, nn.Module) else ()
        attached = [part for part in parts if isinstance(part, CogModule)]
        if not attached:
            raise StudioError(
                f"{type(given).__name__} is attached to no concept: derive it from cmn.CogModule, "
                'or give modules by name, as in {"digit_net": net}'
            )
        for module in attached if is_network or attached[0] is not given else attached[:1]:
            if found.setdefault(name := str(module.attached_to()), module) is not module:
                raise StudioError(
                    f"two modules are attached to {name}; give each its own with module.attach(...)"
                )
    return found


def key_prefixes(modules: Modules, named: Mapping[str, nn.Module]) -> dict[str, str]:
    """What stands before each module's keys in the ``state_dict`` of what the user gave."""
    if isinstance(modules, nn.Module):
        paths = {part: f"{path}." if path else "" for path, part in modules.named_modules()}
        return {name: paths[module] for name, module in named.items() if module in paths}
    weighted = [name for name, module in named.items() if module.state_dict()]
    return {weighted[0]: ""} if len(weighted) == 1 else {}
