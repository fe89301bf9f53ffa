"""The description of an archive: a README and pinned versions for people, RO-Crate for programs."""

import contextlib
import re
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml
from rocrate.model.contextentity import ContextEntity
from rocrate.rocrate import ROCrate

import opgd
from opgd.errors import InputError
from opgd.files import replacing
from opgd.replication.locations import PROJECT, Folder
from opgd.replication.provenance.records import Record, users_code
from opgd.replication.provenance.sources import files_in

OWN = "opgd-archive"  # the folder for what we add, so that no name clashes with a user's
SETTINGS = f"{OWN}/settings.yaml"
README = """# Results of opgd {version}

Start with `results/report.html`, if the paper was built, or else with `results/experiments.html`
or `results/figures/`.

| Path | What it holds |
|---|---|
| `results/` | figures, tables and intermediate files, with a record of each job in `provenance/` |
| `{own}/settings.yaml` | every setting, with the defaults filled in |
| `{own}/requirements.txt` | the packages' versions; the results were made on Python {python} |
| `{own}/software/` | opgd as it made the results |
| `ro-crate-metadata.json` | this archive as an RO-Crate |
{files}
To check and rebuild them, in this folder:

```sh
pip install -r {own}/requirements.txt ./{own}/software
opgd verify            # intact and current?
opgd verify --rerun    # recompute, and compare the bytes
opgd run . --cores 8 --configfile {own}/settings.yaml
```

The first line installs code from this archive. An opgd of the same version from elsewhere does as
well, unless its code was changed. `verify` runs the author's own code only with `--trust`.
{needs}"""


def write_settings(path: Path, settings: Any) -> None:
    class Dumper(yaml.SafeDumper):
        """Quotes any text that could be read back as a number or a truth value."""

        def ignore_aliases(self, data: Any) -> bool:
            return True

    Dumper.add_implicit_resolver(
        "!number", re.compile(r"[-+.\d]|(inf|nan|true|false|yes|no|on|off)", re.I), None
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    text = yaml.dump(
        settings, Dumper=Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    path.write_text(text, "utf-8")


def write(
    stage: Folder, results: list[Record], own: list[str], needs: list[str], target: Path
) -> None:
    """Zip the staged folder. `own` are the user's files in it, and `needs` what it lacks."""
    for name in ("README.md", "ro-crate-metadata.json"):
        if name in own:
            raise InputError(f"your file {name} cannot go in: the archive has its own of that name")
    versions = {name: number for record in results for name, number in record["versions"].items()}
    codes = [code for record in results for code in users_code(record).values()]
    used = {name: number for code in codes for name, number in code["packages"].items()}
    (stage.root / OWN / "requirements.txt").write_text(_pins(versions | used, used))
    readme = README.format(
        version=opgd.__version__,
        own=OWN,
        python=versions["python"],
        files="| the rest | the author's own files; `outside/` has those from other folders |\n"
        * bool(own),
        needs="".join(f"\nThe author's code needs {need}.\n" for need in needs),
    )
    (stage.root / "README.md").write_text(readme, "utf-8")
    with replacing(target) as scratch:
        _describe(stage, results).write_zip(scratch)


def _pins(recorded: dict[str, str], used: dict[str, str]) -> str:
    """opgd's requirements, as they were recorded or else as they are installed, and the user's."""
    pins = {}
    for name in re.findall(
        r"^([\w.-]+)==", (PROJECT / "requirements.txt").read_text(), re.MULTILINE
    ):
        with contextlib.suppress(metadata.PackageNotFoundError):  # it is for another platform
            pins[name] = recorded.get(name) or metadata.version(name)
    return "".join(f"{name}=={number}\n" for name, number in (pins | used).items())


def _describe(stage: Folder, results: list[Record]) -> ROCrate:
    crate = ROCrate()
    crate.name = "Results of opgd"
    crate.description = "Figures, tables and provenance, with all that is needed to rebuild them."
    crate.license = "opgd is under the MIT licence. The results are on their author's terms."
    hashes = {name: digest for record in results for name, digest in record["outputs"].items()}
    files = {}
    for path in files_in(stage.root):
        name = path.relative_to(stage.root).as_posix()
        facts = {"name": path.name, "contentSize": str(path.stat().st_size)}
        facts |= {"sha256": hashes[name]} if name in hashes else {}
        files[name] = crate.add_file(path, name, properties=facts)
    about = {"@type": "SoftwareApplication", "name": "opgd", "version": opgd.__version__}
    software = crate.add(ContextEntity(crate, "#opgd", about))
    for record in results:
        used, made = (
            [files[n] for n in record[key] if n in files] for key in ("inputs", "outputs")
        )
        action = crate.add_action(
            software, f"#{record['job']}", used, made, {"name": record["job"]}
        )
        action["subjectOf"] = files[f"results/provenance/{record['job']}.json"]
        crate.root_dataset.append_to("mentions", action)
    return crate
