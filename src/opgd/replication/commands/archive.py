"""`opgd archive`: one zip from which someone else can verify and rebuild the results."""

import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from opgd.errors import InputError, abridged
from opgd.replication.commands import crate, mentioned
from opgd.replication.commands.audit import Audit
from opgd.replication.locations import PACKAGE, PROJECT, Folder, archived_name, map_text, own_name
from opgd.replication.provenance import records
from opgd.replication.provenance.rebuild import keep_settings
from opgd.replication.provenance.sources import files_in, is_hidden
from opgd.replication.settings.layers import Overrides

SOFTWARE = (
    "Snakefile",
    "workflow",
    "profiles",
    "pyproject.toml",
    "requirements.txt",
    "README.md",
    "LICENSE",
)
MOST_LISTED = 5


def archive(audit: Audit, target: Path, with_rides: bool, include: Sequence[str]) -> None:
    """Write the zip, after checking that a copy of its contents verifies."""
    folder, results = audit.folder, audit.results()
    if any(map(audit.state.unbuilt_games, results)):
        raise InputError("finding the files to pack means running this folder's code: add --trust")
    if problems := audit.problems():
        raise InputError(f"only results that verify are archived, but:\n{_listed(problems)}")
    for name in include:
        if not folder.users_path(name).exists():
            raise InputError(f"--include names {name}, which is not in {folder.root}")
    rides = {name for each in results for name in each["data"] if not name.startswith("src/opgd/")}
    if with_rides and (absent := [name for name in rides if not folder.path_of(name).exists()]):
        raise InputError(f"the ride file {absent[0]} is not on this machine")
    private = set() if with_rides else {folder.path_of(name).resolve() for name in rides}
    users = list(filter(records.users_code, results))
    sources = {name for each in users for name in each["sources"]}
    sources = {name for name in sources if not own_name(folder.path_of(name))}
    given = [each["settings"][noun] for each in users for noun in records.users_code(each)]
    texts = mentioned.texts(folder, sources)
    if fixed := mentioned.fixed_places(folder, texts):
        raise InputError(
            f"your code names {fixed[0]}, which lies outside {folder.root} and would not be "
            "there on another machine. Pass that path as an argument in the settings, "
            "or find it from the code's `__file__`"
        )
    map_text(texts.add, given)

    with tempfile.TemporaryDirectory() as scratch:
        stage = Folder(Path(scratch, "archive"))
        _stage_results(audit, stage)
        own = _copy(folder, stage, [*include, *(rides if with_rides else ())], set())
        # A native library opens files unseen, so add those that the code names until it verifies.
        for names in (sources, *mentioned.paths(folder, sources, texts)):
            own += _copy(folder, stage, filter(_is_plain, names), private)
            if not (problems := Audit(stage, trust=True).problems()):
                break
        else:
            raise InputError(
                "a copy of these results does not verify on its own. Name the files that your code "
                f"needs with --include, or add --with-rides if it reads those:\n{_listed(problems)}"
            )
        _stage_software(stage.root / crate.OWN / "software")
        needs = mentioned.variables(texts)
        crate.write(stage, results, sorted(set(own)), needs, target)
    print(f"wrote {target}, {target.stat().st_size / 1e6:.1f} MB")
    print("".join(f"  with your file {name}\n" for name in sorted(set(own))), end="")
    print("".join(f"  without the raw rides {name}\n" for name in rides if not with_rides), end="")
    print("".join(f"  without {need}\n" for need in needs), end="")


def _listed(problems: list[str]) -> str:
    return abridged(problems, MOST_LISTED, "\n")


def _is_plain(name: str) -> bool:
    """Hidden files often hold secrets, so they go in only when they are named."""
    return not is_hidden(Path(archived_name(name)))


def _stage_results(audit: Audit, stage: Folder) -> None:
    """The results with their records, but not the logs, which name places on this machine."""
    folder, results = audit.folder, audit.results()
    names = [name for record in results for name in record["outputs"]]
    names += [f"results/provenance/{record['job']}.json" for record in results]
    _copy(folder, stage, names, set())
    kept = [record["overrides"] for record in results if "quotes" in record]  # the report names it
    for each in kept:
        keep_settings(stage, each)
    resolved = folder.portable(audit.settings.config)
    crate.write_settings(stage.root / crate.SETTINGS, resolved)
    overrides: Overrides = {"files": [{"path": crate.SETTINGS, "content": resolved}], "values": {}}
    keep_settings(stage, overrides)
    run = {"format": records.FORMAT, "overrides": overrides, "jobs": sorted(audit.expected)}
    records.write_json(records.last_run_path(stage), run)


def _copy(folder: Folder, stage: Folder, names: Iterable[str], private: set[Path]) -> list[str]:
    """Copy files and folders to their places in the archive, and return the files' places."""
    copied = []
    for name in names:
        source = folder.users_path(name)
        for file in files_in(source) if source.is_dir() else [source] * source.is_file():
            place = Path(archived_name(name), file.relative_to(source))
            if file.resolve() not in private and not is_hidden(file.relative_to(source)):
                (stage.root / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, stage.root / place)
                copied.append(place.as_posix())
    return copied


def _stage_software(target: Path) -> None:
    """opgd itself, laid out as a checkout even if it was installed from a wheel."""
    _copy(Folder(PROJECT), Folder(target), SOFTWARE, set())
    unwanted = shutil.ignore_patterns("__pycache__", "project")
    shutil.copytree(
        PACKAGE, target / "src" / "opgd", ignore=unwanted, copy_function=shutil.copyfile
    )
