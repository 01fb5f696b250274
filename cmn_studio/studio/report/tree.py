"""The inference tree as nested cards that fold without a script."""

from xml.etree.ElementTree import Element

from cmn_studio.explain.views import Proof, Tree, TreeNode
from cmn_studio.studio.estimates import probability
from cmn_studio.studio.numbers import counted
from cmn_studio.studio.outline import Folding, Row, outline
from cmn_studio.studio.report.markup import left_out, note, number, place, section, tag
from cmn_studio.studio.report.pictures import Pictures

DEEPEST = 24
_SOURCES = {"fact": "fact", "label": "stored label"}


def tree_section(tree: Tree, answer: str | None, pictures: Pictures) -> Element:
    """It holds the whole tree, and starts folded as the window's does."""
    opened = {row.node for row in outline(tree, Folding()) if row.unfolded}
    proofs = {name: len(node.proofs) for name, node in tree.nodes.items()}
    rows = outline(tree, Folding(dict.fromkeys(tree.nodes, True), proofs))
    anchors = {r.node: f"n{i}" for i, r in enumerate(rows) if r.kind == "node" and _fits(r)}
    holders: dict[int | None, Element] = {None: tag("div.tree")}
    for index, row in enumerate(rows):
        if _fits(row):
            holders[index] = _entry(tree, row, pictures, anchors.get(row.node))
            holders[row.parent].append(holders[index])
            if (row.kind == "proof" and not row.proof) or (row.unfolded and row.node in opened):
                holders[index].set("open", "")
    subject = "how near yes comes" if answer == "no" else f"the answer {answer}"
    return section(
        "Inference tree",
        note(f"For {subject}. Method: {tree.method}. The strongest proof comes first."),
        holders[None],
        left_out(len(rows) + 1 - len(holders), f"rows more than {DEEPEST} levels deep"),
    )


def _fits(row: Row) -> bool:
    return row.depth <= DEEPEST


def _entry(tree: Tree, row: Row, pictures: Pictures, anchor: str | None) -> Element:
    node = tree.nodes[row.node]
    if row.kind in ("more proofs", "more children"):
        noun = "proof" if row.kind == "more proofs" else "premise"
        return note(f"{counted(row.hidden, noun)}, not shown")
    if row.kind == "proof":
        title = f"Proof {row.proof + 1} of {node.proof_count:,}"
        # The first one's grounds are on the card, where they show even when it is folded.
        grounds = _grounds(node.proofs[row.proof]) if row.proof else []
        return tag("details", tag("summary.proof", title, *grounds))
    if row.kind == "repeat":
        link = tag("a", "as above", href=f"#{anchor}") if anchor and node.proofs else None
        return tag("div", _card("div", node, row, pictures, [link] if link else []))
    grounds = _grounds(node.proofs[0]) if node.proofs else []
    holder, head = ("details", "summary") if row.unfolded else ("div", "div")
    return tag(holder, _card(head, node, row, pictures, grounds), id=anchor or "")


def _card(kind: str, node: TreeNode, row: Row, pictures: Pictures, more: list[Element]) -> Element:
    remarks = ("must not hold" * row.against, node.module or _SOURCES.get(node.kind))
    said = " · ".join(filter(None, (*remarks, "revision" * node.revised)))
    text = tag("span.text", tag("code", node.term), tag("small", said) if said else None, *more)
    confidence = "" if node.confidence is None else f" · conf. {node.confidence:.2f}"
    value = number(probability(node.probability) + confidence)
    return tag(f"{kind}.card" + ".against" * row.against, pictures.crops(node.regions), text, value)


def _grounds(proof: Proof) -> list[Element]:
    where = f" ({place(proof.position)})" if proof.position else ""
    bindings = ", ".join(f"{name} = {value}" for name, value in proof.bindings.items())
    rule = [tag("small", tag("code", proof.rule), where)] if proof.rule else []
    return rule + ([tag("small", bindings)] if bindings else [])
