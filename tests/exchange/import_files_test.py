"""Archives, and files that cannot be imported."""

import gzip
import io
import lzma
import tarfile
import zipfile

import support
from exchange.import_support import TestCase, durations
from support import FRAMELENS, run

LOG = b"fps,frametime,elapsed\n100,10,10000000\n50,20,30000000\n"
FRAMES = [10_000_000, 20_000_000]


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


class Files(TestCase):
    def test_archives_give_what_is_in_them(self):
        with tarfile.open(fileobj=(tar := io.BytesIO()), mode="w:gz") as archive:
            archive.add(self.place(LOG), "log.csv")
        for name, content in {
            "gzip": gzip.compress(LOG), "two gzips": gzip.compress(LOG[:30]) + gzip.compress(LOG[30:]),
            "xz": lzma.compress(LOG), "tar": tar.getvalue(),
            "zip": zipped({"symbols/game.pdb": "x" * 9000, "folder/": "", "log.csv": LOG}),
            "gzip in zip": zipped({"log.gz": gzip.compress(LOG)}),
        }.items():
            with self.subTest(name):
                self.assertEqual(durations(self.imported(content)), FRAMES)

    def test_the_largest_of_several_is_taken_and_named(self):
        capture = self.imported(zipped({"a.csv": LOG[:38], "b.csv": LOG, "c.csv": LOG[:38]}))
        self.assertEqual(durations(capture), FRAMES)
        self.assertRegex(capture.recording.stderr, r"of 3 files .*input\(b.csv\) is the largest")

    def test_refusals_name_the_cause(self):
        for content, words in [
            (gzip.compress(LOG * 50)[:-20], "cannot be unpacked"),
            (zipped({"a.txt": "a", "b.txt": "b"}), "none of the files in it"),
            (zipped({"xl/workbook.xml": "<x/>"}), "save it as CSV"),
            (zipped({"log.csv": LOG + b"1,soon,1\n"}), "input(log.csv):4: frametime is 'soon'"),
            (gzip.compress(b"hello"), "none of the formats"),
            (b"PERFILE2" + bytes(100), "perf script"),
            (gzip.compress(b"a" * (1 << 20)) * 300, "unpacks to more than"),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.refused(content))
        self.assertIn("no ETL file", self.refused(LOG, "--manifest", "game.man"))

    def test_every_view_opens_and_gives_no_advice_on_recording(self):
        capture = self.imported(LOG)
        for view in support.view_names():
            run(FRAMELENS, "report", self.path, view)
        self.assertEqual(capture.sources()["zones"]["detail"], "the imported file has none")
        self.assertEqual(len(self.view(self.path).rows("frames")), 3)


if __name__ == "__main__":
    support.main()
