"""Every fuzz target gets through its seeds, and the inputs that once broke it."""

import os

import support
from fuzz.seeds import write_corpus
from support import BUILD, run


class Corpus(support.TestCase):
    def test_replay(self):
        write_corpus(self.folder)
        for folder in sorted(self.folder.iterdir()):
            with self.subTest(folder.name):
                inputs = sorted(folder.iterdir())
                done = run(BUILD / "tests/fuzz/framelens_fuzz", *inputs,
                           env={**os.environ, "FRAMELENS_FUZZ_TARGET": folder.name})
                self.assertEqual(done.stderr.count("Running: "), len(inputs))


if __name__ == "__main__":
    support.main()
