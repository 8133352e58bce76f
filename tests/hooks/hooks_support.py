"""What the tests of function hooks share."""

from pathlib import Path

import support
from support import BUILD, SOURCE, run

HERE = Path(__file__).resolve().parent
SDK = [f"-I{SOURCE}/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lframelens"]
QUIET = ["--gpu", "off", "--no-samples", "--no-switches"]


def edges(capture, *flags):
    """Calls by caller and callee."""
    return {(row["caller"], row["callee"]): row["calls"] for row in capture.rows("callgraph", *flags)}


def calls(capture, *flags):
    return {row["function"]: row["calls"] for row in capture.rows("functions", *flags)}


class TestCase(support.TestCase):
    def build(self, source, *flags, compiler="gcc", name=None):
        """The compiler's flags are what is tested, so these programs are not built beforehand."""
        output = self.folder / (name or Path(source).stem)
        output.parent.mkdir(exist_ok=True)
        run(compiler, HERE / source, "-o", output, "-pthread", *flags)
        return output

    def hooked(self, *command, flags=("--callgraph",), **options):
        """Records a command, and checks that it prints what it does alone and that nothing is lost."""
        alone = run(*command, **options)
        capture = self.record(*command, flags=[*QUIET, *flags], **options)
        self.assertEqual(capture.recording.stdout, alone.stdout)
        self.assertEqual(capture.sources()["functions"]["lost"], 0)
        return capture
