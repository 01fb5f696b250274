import os
import re
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from cmn_studio.errors import StudioError
from cmn_studio.project import commands
from cmn_studio.project.database import Database
from cmn_studio.project.importing import import_paths
from cmn_studio.project.layout import DATABASE
from cmn_studio.project.schema import VERSION, Base
from cmn_studio.project.store import Store
from tests.project.examples import write_image


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def run_python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def definitions(path):
    """Each table's and index's SQL, as a set of its clauses."""
    rows = run_sql(path, "SELECT name, sql FROM sqlite_master WHERE tbl_name != 'alembic_version'")
    return {name: {part.strip() for part in re.split("[,\n]", sql or "")} for name, sql in rows}


def test_a_project_reopens_under_an_awkward_name_without_its_cache(tmp_path):
    folder = tmp_path / "数据 é #1 100%"
    Store.create(folder, "clevr").close()
    shutil.rmtree(folder / "cache")
    with Store(folder) as store:
        assert (store.template, store.samples(), store.weights()) == ("clevr", [], None)
        assert set(store.counts().values()) == {0}
        assert store.cache_folder.is_dir()


def test_only_an_empty_folder_becomes_a_project(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(StudioError, match="not empty"):
        Store.create(tmp_path, "blank")
    with pytest.raises(StudioError, match=r"cannot create a project in .*notes\.txt"):
        Store.create(tmp_path / "notes.txt", "blank")
    with pytest.raises(StudioError, match="is not a CMN Studio project"):
        Store(tmp_path)
    assert not Store.exists(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_the_migrations_give_exactly_the_schema(store, tmp_path):
    engine = create_engine(f"sqlite:///{tmp_path / 'direct.sqlite'}")
    Base.metadata.create_all(engine)
    engine.dispose()
    assert definitions(store.folder / DATABASE) == definitions(tmp_path / "direct.sqlite")
    with closing(Database(store.folder / DATABASE)) as database, database.reading() as connection:
        assert database.version() == VERSION
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_project_of_the_first_format_is_upgraded(store, sample_id, tmp_path):
    import_paths(store, [image := write_image(tmp_path / "a.png")])
    labels = store.annotations(sample_id)
    store.close()
    for column in ("width", "height", "size_is_assumed"):
        run_sql(store.folder / DATABASE, f"ALTER TABLE inputs DROP COLUMN {column}")
    run_sql(store.folder / DATABASE, "UPDATE alembic_version SET version_num = '0001'")
    with Store(store.folder) as upgraded:
        assert (upgraded.annotations(sample_id), upgraded.undo_title()) == (labels, None)
        assert upgraded.sample("a.png").inputs[0].size is None
        import_paths(upgraded, [image])
        assert upgraded.sample("a.png").inputs[0].size == (60, 40)


def test_a_project_from_a_newer_version_is_refused(store):
    run_sql(store.folder / DATABASE, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StudioError, match="newer version of CMN Studio"):
        Store(store.folder)


@pytest.mark.parametrize("kept", [0, 10, 5000])
def test_a_damaged_database_is_named_and_left_alone(store, kept):
    store.close()
    path = store.folder / DATABASE
    damaged = path.read_bytes()[:kept] + b"?" * kept
    path.write_bytes(damaged)
    with pytest.raises(StudioError, match=f"{DATABASE}: .*damaged"):
        Store(store.folder)
    assert path.read_bytes().startswith(damaged)


def test_damage_that_sqlite_does_not_notice_is_named(store, sample_id):
    run_sql(store.folder / DATABASE, "UPDATE labels SET arguments = arguments || '?'")
    run_sql(store.folder / DATABASE, "UPDATE patches SET content = x'00'")
    with pytest.raises(StudioError, match="database is damaged"):
        store.annotations(sample_id)
    with pytest.raises(StudioError, match="undo history is damaged"):
        store.undo()


@pytest.mark.skipif(
    not hasattr(os, "geteuid") or os.geteuid() == 0, reason="file modes do not bind this user"
)
def test_a_read_only_project_says_so(store):
    store.close()
    store.folder.chmod(0o555)
    try:
        with pytest.raises(StudioError, match="read-only"):
            Store(store.folder)
    finally:
        store.folder.chmod(0o755)


def test_another_process_shares_the_history_and_needs_no_heavy_library(store):
    commands.save_query(store, "mine", "a")
    before = store.revision()
    code = """import sys
from cmn_studio.project import commands, importing, store
print(store.Store(sys.argv[1]).undo(), {"alembic", "torch", "PySide6"} & set(sys.modules))"""
    assert run_python(code, store.folder) == "Save the query “mine” set()"
    assert store.revision() != before
    assert store.saved_queries() == {}
    store.redo()
    assert store.saved_queries() == {"mine": "a"}


def test_threads_write_at_once(store, sample_id):
    with Store(store.folder) as other, ThreadPoolExecutor(6) as pool:
        jobs = [
            pool.submit(commands.add_correction, each, sample_id, "a", "yes")
            for each in [store, other] * 20
        ]
        assert len({job.result() for job in jobs}) == store.counts()["corrections"] == 40


def test_reading_does_not_wait_for_a_command_or_see_half_of_it(store):
    revision = store.revision()
    with store.change("Edit") as change:
        change.write_knowledge("a.pl", "a.")
        assert (store.revision(), store.undo_title()) == (revision, None)
    assert store.undo_title() == "Edit"


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files as POSIX does")
def test_a_full_disk_is_reported_and_loses_nothing(store):
    commands.write_knowledge(store, "a.pl", "kept.")
    code = """import resource, sys
from cmn_studio.errors import StudioError
from cmn_studio.project import commands, store
project = store.Store(sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
for text in ("short.", "long. " * 100):
    try:
        commands.write_knowledge(project, "a.pl", text)
    except StudioError as error:
        print(error)"""
    in_database, in_file = run_python(code, store.folder).splitlines()
    assert f"{DATABASE}: the disk" in in_database
    assert f"cannot write {store.knowledge_folder / 'a.pl'}" in in_file
    assert [path.read_text() for path in store.knowledge_folder.iterdir()] == ["kept."]
    assert (store.undo(), store.undo()) == ("Edit a.pl", None)


def test_settings_are_no_commands(store):
    revision = store.revision()
    assert store.setting("tour", "default") == "default"
    store.set_setting("tour", False)
    store.set_setting("tour", {"stop": [2]})
    assert store.setting("tour", None) == {"stop": [2]}
    assert (store.revision(), store.undo_title()) == (revision, None)


def test_knowledge_is_read_from_disk_as_people_save_it(store):
    (store.knowledge_folder / "a.pl").write_bytes("\ufeffé.\r\nb.\r\n".encode())
    (store.knowledge_folder / ".#a.pl").write_text("an editor's lock")
    assert store.knowledge() == {"a.pl": "é.\nb.\n"}
    (store.knowledge_folder / "a.pl").write_bytes("a.\ncafé.".encode("latin-1"))
    with pytest.raises(StudioError, match=r"a\.pl:2:4: .*UTF-8"):
        store.knowledge()
