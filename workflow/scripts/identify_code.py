"""Build a `UserCode`, whose noun and arguments come as JSON on stdin, and write its identity."""

import json
import runpy
import sys
from pathlib import Path

runpy.run_path(str(Path(__file__).with_name("own_package.py")))

from opgd.replication.provenance.identify import KINDS  # noqa: E402

answer = Path(sys.argv.pop())  # a user's file sees no arguments, as in a job
noun, *arguments = json.load(sys.stdin)
answer.write_text(json.dumps(KINDS[noun](*arguments).identity))
