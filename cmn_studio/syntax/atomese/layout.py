"""Atoms as text, in either form."""

from collections.abc import Iterator

from cmn_studio.syntax.atomese.atoms import NODES, Atom
from cmn_studio.syntax.atomese.forms import ESCAPES

WIDTH = 88
_INDENT = "  "
_ESCAPED = str.maketrans({"\\": "\\\\", '"': '\\"', **{c: f"\\{e}" for e, c in ESCAPES.items()}})


def write_atom(atom: Atom, *, indented: bool = False) -> str:
    return "\n".join((_indented if indented else _bracketed)(atom, ""))


def quoted(name: str) -> str:
    return f'"{name.translate(_ESCAPED)}"'


def _opening(atom: Atom, kind: str) -> str:
    words = [kind]
    if atom.type in NODES:
        words.append(quoted(atom.name) if isinstance(atom.name, str) else repr(atom.name))
    if truth := atom.truth:
        strength = f"(t {truth.strength})" if truth.learnable else truth.strength
        words.append(f"(stv {strength} {truth.confidence})")
    return " ".join(words)


def _indented(atom: Atom, margin: str) -> Iterator[str]:
    yield margin + _opening(atom, atom.full_type)
    for child in atom.children:
        yield from _indented(child, margin + _INDENT)


def _on_one_line(atom: Atom) -> str:
    return f"({' '.join([_opening(atom, atom.type), *map(_on_one_line, atom.children)])})"


def _bracketed(atom: Atom, margin: str) -> list[str]:
    if atom.size < WIDTH and (len(line := margin + _on_one_line(atom)) <= WIDTH or atom.size == 1):
        return [line]
    lines = [f"{margin}({_opening(atom, atom.type)}"]
    lines += (line for child in atom.children for line in _bracketed(child, margin + _INDENT))
    return [*lines[:-1], lines[-1] + ")"]
