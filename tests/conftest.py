import os

import pytest

os.environ["KAGGLE_API_ENVIRONMENT"] = "TEST"  # sends kagglehub to loopback, never to Kaggle
os.environ["MPLBACKEND"] = "Agg"
# Without bytecode, each of a thousand commands and jobs would parse opgd again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KAGGLEHUB_CACHE", str(tmp_path_factory.mktemp("kagglehub")))
        # Where opgd notes which results folders are the user's own.
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield
