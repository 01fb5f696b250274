"""The command that writes a query as Atomese."""

from pathlib import Path
from typing import Annotated

from typer import Option

from cmn_studio.cli.options import Json, Query
from cmn_studio.cli.output import emit
from cmn_studio.files import write_atomically


def atomese(
    query: Query,
    indented: Annotated[bool, Option("--indented", help="The indented form.")] = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write it to this file.")] = None,
    as_json: Json = False,
) -> None:
    """Show a query as Atomese, in the Scheme form or the indented form."""
    from cmn_studio.syntax.atomese import write_query

    text = write_query(query, indented=indented)
    if out:
        write_atomically(out, f"{text}\n".encode(errors="replace"))
    emit(as_json, {"atomese": text}, [f"Wrote {out}." if out else text])
