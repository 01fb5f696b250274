"""Times reading and querying 100,000 links: python tests/benchmarks/atomese.py"""

import time

import cmn_studio as cmn

LINKS = 100_000
FORMS = {
    "Inheritance": '(Inheritance (Concept "c{0}") (Concept "c{1}"))',
    "Evaluation with a truth value": '(Evaluation (stv 0.9 0.8) (Predicate "is_a")'
    ' (List (Concept "c{0}") (Concept "c{1}")))',
    "Inheritance, indented": 'InheritanceLink\n  ConceptNode "c{0}"\n  ConceptNode "c{1}"',
}
QUERY = """(Get (And (Inheritance (Variable "$X") (Variable "$Y"))
    (Inheritance (Variable "$Y") (Concept "c77"))))"""


def main():
    cmn.solve(cmn.Program.from_text("0.5::a. 0.5::b."), "a, b")
    for name, form in FORMS.items():
        text = "\n".join(form.format(number, number // 4) for number in range(LINKS))
        start = time.process_time()
        program = cmn.Program.from_text(text, "links.scm")
        read = time.process_time()
        answers = cmn.solve(program, QUERY)
        asked = time.process_time() - read
        print(f"{name}: read in {read - start:.1f} s; {len(answers)} answers in {asked:.3f} s")


if __name__ == "__main__":
    main()
