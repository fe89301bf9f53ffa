"""Build a `UserGame`, whose arguments come as JSON on stdin, and write its identity to a file."""

import json
import runpy
import sys
from pathlib import Path

runpy.run_path(str(Path(__file__).with_name("own_package.py")))

from opgd.replication.provenance.user_game import UserGame  # noqa: E402

answer = Path(sys.argv.pop())  # a game's file sees no arguments, as in a job
answer.write_text(json.dumps(UserGame(*json.load(sys.stdin)).identity))
