"""Predicates of ProbLog, DeepProbLog and Prolog that are refused by name, and what to use."""

from cmn_studio.logic.terms import Indicator

_BRANCH = "guard each case with a test or its negation"
_CONSTRUCTS: dict[Indicator, str] = {
    ("!", 0): f"the cut (!) is not supported; {_BRANCH}",
    ("->", 2): f"if-then-else (->) is not supported; {_BRANCH}",
    ("*->", 2): f"if-then-else (*->) is not supported; {_BRANCH}",
    (":", 2): "a scope (:) is not supported",
    (".", 2): "a list as a goal, which would read other files, is not supported",
}
_NAMES_BY_ADVICE = {
    "; a program reads no other file": """
        consult use_module module load_external ensure_loaded csv_load sqlite_load""",
    "; a program does not change itself": """
        assert asserta assertz retract retractall recorda recordz recorded erase""",
    "; a program has no input or output": """
        write writeln writenl debugprint print nl format read error cmd_args halt dbg_printdb
        trace notrace print_state""",
    "; use findall/3 or count/3": "bagof setof aggregate aggregate_all enum_groups",
    f"; {_BRANCH}": "once ignore cut if_then_else",
    "; compute with tensors inside a module": """
        rbf less_than dot sigmoid mean stack cat one_hot list_to_tensor tensor_index""",
    "": """
        =@= clause subquery subquery_in_scope call_in_scope create_scope find_scope call_nc
        try_call nocache possible unknown sample_uniform1 seq numbervars
        varnumbers subsumes_chk rational dbreference primitive probabilityX set_state reset_state
        check_state condition copy_term term_variables catch throw op keysort predsort atom_concat
        atom_chars atom_codes atom_length atom_string number_codes sub_atom concat str2lst lst2str
        convlist scanl foldl_noinit""",
}
_ADVICE = {name: advice for advice, names in _NAMES_BY_ADVICE.items() for name in names.split()}
_OTHER_ARITIES = {("partition", 5), ("foldl", 6), ("foldl", 7), ("sort", 4)}


def refusal(predicate: Indicator) -> str | None:
    """The message for a predicate that other systems have and this one lacks."""
    name, arity = predicate
    if name in _ADVICE or predicate in _OTHER_ARITIES:
        return f"{name}/{arity} is not supported{_ADVICE.get(name, '')}"
    return _CONSTRUCTS.get(predicate)
