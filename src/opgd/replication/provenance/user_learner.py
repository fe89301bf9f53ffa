"""Load the learner in a user's file, and identify it by what its class is once loaded."""

import ast
import contextlib
import importlib
import sys
import traceback
import types
from collections.abc import Iterator
from typing import Any

from opgd.errors import InputError, LearnerError, OpgdError
from opgd.learners.contract import Learner
from opgd.replication.provenance.user_code import UserCode, files_opened


class UserLearner(UserCode):
    """The class of the settings `{file: ..., name: ..., reads: [...]}`.

    Its identity leaves out the settings, which the record holds, so it serves a whole grid.
    """

    noun = "learner"

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        """Add the files that its code opens meanwhile to the sources, and name it in its errors."""
        own = {str(self.folder.path_of(name).resolve()) for name in self.sources}
        with files_opened(by=own) as opened:
            try:
                yield
            except (OpgdError, ArithmeticError):
                raise
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                if any(frame.filename == str(self.path) for frame in frames):
                    raise self._failure("failed", error) from error
                raise
            finally:
                self._add_sources(opened)

    def _failure(self, what: str, error: Exception) -> LearnerError:
        return LearnerError(
            f"the learner {self.spec['name']} in {self.spec['file']} {what}: "
            f"{type(error).__name__}: {error}"
        )

    def _make(self) -> type[Learner]:
        try:
            defined = self._run_file(name := "<learner>")
        except Exception as error:
            raise self._failure("cannot be loaded", error) from error
        # Annotations that are text are looked up in the class's module.
        sys.modules[name] = types.ModuleType(name)
        vars(sys.modules[name]).update(defined)
        self._import_ahead()
        found = defined.get(self.spec["name"])
        if not (isinstance(found, type) and issubclass(found, Learner)):
            raise InputError(
                f"{self.spec['file']} must define the learner {self.spec['name']}, as a subclass "
                "of opgd.BatchLearner or opgd.Learner"
            )
        if missing := sorted(found.__abstractmethods__):
            raise InputError(f"the learner {self.spec['name']} lacks the method {missing[0]}")
        return found

    def _import_ahead(self) -> None:
        """A module that a method imports only when it runs belongs to the identity too."""
        tree = ast.parse(self.path.read_bytes())
        functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
        for node in (inner for function in functions for inner in ast.walk(function)):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            for name in [node.module or ""] if isinstance(node, ast.ImportFrom) else names:
                with contextlib.suppress(Exception):  # a run that gets there will report it
                    importlib.import_module(name)

    def _parts(self) -> dict[str, Any]:
        return {"class": self.built}

    def _is_worn(self) -> bool:
        return self._digests()[0] != self._as_built
