import gzip

import pytest

from cmn_studio.errors import StudioError
from cmn_studio.logic.terms import arguments, indicator
from cmn_studio.project.formats import conceptnet, table_rows, tables
from cmn_studio.project.importing import import_paths
from cmn_studio.syntax.problog import read_clauses

DOG = 'is_a("dog", "animal").\n'
DOGS = DOG + 'eats("dog", "dry food").\n'
LIKELY = f"0.9::{DOG}"


@pytest.fixture
def read(tmp_path):
    def read(text, name="facts.csv"):
        content = text if isinstance(text, bytes) else text.encode()
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
        return tables.read(tmp_path / name)

    return read


def facts_of(text):
    heads = (clause.heads[0] for clause in read_clauses(text, "facts"))
    return [(indicator(head)[0], *arguments(head)) for head in heads]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "dog,is a,animal\ndog,eats,dry food"),
        ("a.TSV", "dog\tIsA\tanimal\ndog\tEats\tdry food\n"),
        ("a.txt", "dog\tIsa\tanimal\ndog\teats\tdry food\n"),
        ("a.tsv.gz", "dog\tis-a\tanimal\ndog\teats\tdry food\n"),
        ("a.csv", "\ufeffdog;is_a;animal;;\r\n;;;;\r\n dog ; eats ; dry food;;\r\n"),
        (
            "a.csv",
            'Pets, 2nd list\n\nSubject,Predicate,Object\ndog,ISA,animal\ndog,eats,"dry food"',
        ),
        ("a.csv", "sep=;\ntail;HEAD;Relation\nanimal;dog;is a\ndry food;dog;eats\n"),
        ("a.csv", "pet,relation,thing\ndog,is a,animal\ndog,eats,dry food\n"),
        ("a.csv", "source,head,relation,tail\nme,dog,is a,animal\nme,dog,eats,dry food\n"),
        ("a.csv", "source,interaction,target\ndog,is a,animal\ndog,eats,dry food\n"),
        ("a.csv", "Pets,,2024\nhead,relation,tail\ndog,is a,animal\ndog,eats,dry food\n"),
        ("a.csv", "# pets\ndog,is a,animal\ndog,eats,dry food\nTotal,,2\n"),
        ("a.csv", "dog,is a,animal,1\ndog,eats,dry food\n"),
        ("a.csv", "head,relation,tail\ndog,is a,animal\nhead,relation,tail\ndog,eats,dry food"),
    ],
)
def test_each_way_of_saving_gives_the_same_facts(read, name, text):
    assert read(text, name).knowledge == DOGS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "dog,is a,animal,0.9"),
        ("a.csv", "dog;is a;animal;0,9"),
        ("a.csv", "dog,is a,animal,90%"),
        ("a.csv", "confidence,head,relation,tail\n.9,dog,is a,animal"),
        ("IsA.tsv", "dog\tanimal\t9e-1"),
        ("is a.csv", "parent,child,weight\nanimal,dog,0.9"),
        ("a.csv", "dog,is a,animal,0.5\ndog,IsA,animal,0.9\ndog,is_a,animal,0.9"),
    ],
)
def test_weights_are_probabilities_and_count_once(read, name, text):
    assert read(text, name).knowledge == LIKELY


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,r,b,0.5\n\na,r,c,2.5", r"facts.csv:3:1: the weight 2.5 is no probability"),
        ("a,r,b,-0.1", "the weight -0.1 is no probability"),
        ("a,r,b,0.5\na,r,c,high", "the weight high is no probability"),
        ("a,r,b\na,r,c\na,r,d,e", r"facts.csv:3:1: this row has 4 cells"),
        ('a,r,b\na,r,"c\na,r,d', r"facts.csv:2:1: .* is a quote left open"),
        ("apple,price,0.5", "could hold tails or probabilities"),
        ("a,r,café".encode("latin-1"), "facts.csv: this is not UTF-8"),
    ],
)
def test_faults_name_their_place(read, text, message):
    with pytest.raises(StudioError, match=message):
        read(text)


def test_a_damaged_archive_is_refused(tmp_path):
    for content in (b"a,r,b", gzip.compress(b"a,r,b\n" * 99)[:-12]):
        (tmp_path / "a.csv.gz").write_bytes(content)
        with pytest.raises(StudioError, match=r"a\.csv\.gz"):
            tables.read(tmp_path / "a.csv.gz")


def test_too_many_rows_are_refused(read, monkeypatch):
    monkeypatch.setattr(table_rows, "MAX_ROWS", 2)
    with pytest.raises(StudioError, match="may have 2 rows"):
        read("a,r,b\n" * 3)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", ""),
        ("a.txt", "0 0.5 0.5 0.1 0.1\n"),
        ("a.txt", "0\t0.5\t0.5\t0.1\t0.1\n"),
        ("a.txt", "Caf\xe9s, bars, pubs\n".encode("latin-1")),
        ("a.csv", "dog\ncat\n"),
        ("a.csv", "file,class\na.JPG,dog\n"),
        ("a.csv", "source,target\na.jpg,dog\n"),
        ("a.csv", "step,loss,accuracy\n1,0.5,0.25\n"),
        ("a.csv", "name,age,town,job\nx,y,z,w\n"),
    ],
)
def test_other_files_are_not_knowledge(read, name, text):
    assert read(text, name) is None


def test_the_relation_is_found_without_a_header(read):
    assert read("dog\tanimal\n", "is_a.tsv").knowledge == DOG
    first = read("can be\tcake\teaten\nhas\tdog\tfur\n", "oa_rel.tsv")
    assert facts_of(first.knowledge)[0] == ("oa_rel", "can be", "cake", "eaten")
    assert first.notes == [("read as oa_rel(column 1, column 2, column 3)", "oa_rel.tsv")]
    one_head = read("can,holds,soup\ncan,made of,tin\ncan,needs,opener\n")
    assert facts_of(one_head.knowledge)[0] == ("holds", "can", "soup")
    last = read("".join(f"a{n},b{n},likes\n" for n in range(60)))
    assert facts_of(last.knowledge)[0] == ("likes", "a0", "b0")


def test_a_fact_is_not_taken_for_a_header(read):
    assert facts_of(read("parent,has,child").knowledge) == [("has", "parent", "child")]
    assert len(facts_of(read("love,is a,relation\nquestion,needs,answer").knowledge)) == 2


def test_text_stays_text(read):
    names = [
        "X",
        "_",
        "007",
        "1.50",
        "1e3",
        "it's",
        'a "b"',
        "a\\",
        "a). evil(b",
        "犬",
        "a\nb",
        "%",
    ]
    quoted = (name.replace('"', '""') for name in names)
    text = "head,relation,tail\n" + "".join(f'x,Größe 2,"{name}"\n' for name in quoted)
    assert facts_of(read(text).knowledge) == [("größe_2", "x", name) for name in names]
    assert facts_of(read("7,2nd,-1.5").knowledge) == [("2nd", 7, -1.5)]


@pytest.mark.parametrize(
    "relation",
    ["evidence", "is", "Is", ":-", "=", "::", "mod", "not", "member", "length", "unique"],
)
def test_a_relation_cannot_take_a_name_of_the_engine(read, relation):
    contents = read(f"head,relation,tail\nsky,{relation},blue")
    assert facts_of(contents.knowledge) == [("triple", "sky", relation, "blue")]
    assert contents.notes[-1][1] == relation


def test_the_same_facts_in_another_format_are_not_added_again(store, tmp_path):
    (tmp_path / "a.pl").write_text("% Pets\n0.9::is_a(dog, animal).\n")
    (tmp_path / "b.csv").write_text("dog,is a,animal,90%\n")
    import_paths(store, [tmp_path / "a.pl", tmp_path / "b.csv"])
    assert list(store.knowledge()) == ["a.pl"]


def assertion(relation, head, tail):
    return f'/a/[x]\t/r/{relation}\t/c/{head}\t/c/{tail}\t{{"weight": 3.5, "a": "b, c"}}\r\n'


def test_conceptnet_keeps_english_without_senses_or_weights(read):
    lines = [
        assertion("IsA", "en/dog/n/wn/animal", "en/animal"),
        assertion("IsA", "en/dog", "en/animal/n"),
        assertion("IsA", "en/dog/n", "en/dog/v"),
        assertion("Synonym", "fr/chien", "en/dog"),
        assertion("dbpedia/knownFor", "en/hot_dog", "en/café"),
    ]
    contents = read("\ufeff" + "".join(lines), "dump.csv.gz")
    assert contents.knowledge == DOG + 'dbpedia_known_for("hot dog", "café").\n'
    assert sorted(item for _, item in contents.skipped) == ["1 in dump.csv.gz", "2 in dump.csv.gz"]


@pytest.mark.parametrize(
    "line",
    [
        "/r/IsA,/c/en/dog/n,/c/en/animal",
        '"/r/IsA";"/c/en/dog";"/c/en/animal"',
        '"/a/[/r/IsA/,/c/en/dog/,/c/en/animal/]",/r/IsA,/c/en/dog,/c/en/animal,{}',
    ],
)
def test_conceptnet_may_have_been_saved_again(read, line):
    assert read(line).knowledge == DOG


def test_past_its_limit_conceptnet_leaves_out_word_links_and_then_refuses(read, monkeypatch):
    monkeypatch.setattr(conceptnet, "MAX_FACTS", 2)
    related = "".join(assertion("RelatedTo", "en/a", f"en/b{n}") for n in range(4))
    contents = read(related + assertion("IsA", "en/dog", "en/animal"))
    assert contents.knowledge == DOG
    assert [item for _, item in contents.skipped] == ["4 in facts.csv"]
    with pytest.raises(StudioError, match="over 2 English facts"):
        read(related.replace("RelatedTo", "IsA"))


@pytest.mark.parametrize("name", ["is_a", "oa_rel"])
def test_the_vqar_tables_give_the_facts_of_their_prolog(real_data, name):
    prolog = (real_data / "vqar_kb" / f"{name}.pl").read_text()
    assert tables.read(real_data / "vqar_kb" / f"{name}.tsv").knowledge == prolog


@pytest.mark.parametrize("name", ["family", "kinship", "umls"])
def test_benchmark_triples_keep_every_row(real_data, name):
    path = real_data / "kg" / name / "test.txt"
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    facts = facts_of(tables.read(path).knowledge)
    assert [(str(head), str(tail)) for _, head, tail in facts] == [(h, t) for h, _, t in rows]
    assert len({fact[0] for fact in facts}) == len({row[1] for row in rows})


def test_real_conceptnet_lines_are_all_accounted_for(real_data):
    contents = tables.read(real_data / "conceptnet" / "assertions_extract.csv.gz")
    foreign, same = (int(item.split()[0].replace(",", "")) for _, item in contents.skipped)
    assert (foreign, same + len(facts_of(contents.knowledge))) == (28_687 - 11_525, 11_525)
