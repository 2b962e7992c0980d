"""A bundle's libraries, against the imports of the unit and of the commands that are typed on it."""

import ast
import json
import subprocess
import sys
from importlib.metadata import packages_distributions
from importlib.util import find_spec
from pathlib import Path

import grimp
from packaging.utils import canonicalize_name

from solegate_tools.release.program import LIBRARIES

FOR_A_PC = {"demo", "desk", "evaluate", "explain", "import_", "model", "release", "sandbox", "simulate", "train"}
ONLY_ON_A_PI = {"RPi": "rpi-lgpio", "spidev": None}  # None: it is the OS's
IMPORT_WITHOUT = """
import json, sys
statements, absent = json.load(sys.stdin)
sys.modules |= dict.fromkeys(absent)
for statement in statements:
    exec(statement, {})
print(json.dumps([name for name, module in sys.modules.items() if module]))
"""


def imports_on_a_unit():
    """Every import statement that can be reached there, also those inside functions."""
    graph = grimp.build_graph("solegate", "solegate_tools", exclude_type_checking_imports=True, cache_dir=None)
    commands = graph.find_children("solegate_tools.cli") - {f"solegate_tools.cli.{name}" for name in FOR_A_PC}
    roots = commands | graph.find_descendants("solegate") | {"solegate_tools.cli"}
    for module in sorted(roots.union(*map(graph.find_upstream_modules, roots))):
        yield module, f"import {module}"
        for node in ast.walk(ast.parse(Path(find_spec(module).origin).read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                name = getattr(node, "module", node.names[0].name)
                if not name.startswith(("solegate", "_typeshed")):
                    yield name, ast.unparse(node)


def test_a_bundle_has_every_library_that_a_unit_imports_and_no_other():
    lines = (Path(__file__).parents[3] / LIBRARIES).read_text().splitlines()
    bundled = {line for line in lines if not line.startswith("#")}
    libraries = {top: set(map(canonicalize_name, names)) for top, names in packages_distributions().items()}
    absent = [top for top, names in libraries.items() if not names & {*bundled, "solegate"} and top.isidentifier()]
    statements = {statement: name.partition(".")[0] for name, statement in imports_on_a_unit()}
    here = [statement for statement, top in statements.items() if top not in ONLY_ON_A_PI]

    given = json.dumps([here, absent])
    done = subprocess.run([sys.executable, "-c", IMPORT_WITHOUT], input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    imported = {name for module in json.loads(done.stdout) for name in libraries.get(module, ())}
    imported |= {ONLY_ON_A_PI.get(top) for top in statements.values()}
    assert imported - {"solegate", None} == bundled
    assert "libosdp" in bundled
