"""Completion, in the real shells, and the manual page."""

import os
import re

import support
from support import BUILD, FRAMELENS, run

SHARE = BUILD / "share"
CASES = {
    "re": "record report",
    "session st": "start stop",
    "record --on-f": "--on-full",
    "record --on-full ": "drop wait",
    "report a.flens --format csv hitch-": "hitch-causes hitch-details",
    "report --top 3 a.flens zon": "zones",
    "overlay s": "save status",
    "shader occupancy --wave-size ": "32 64",
    "export a.flens --format p": "perfetto pprof",
}


class Completion(support.TestCase):
    def shell(self, *command):
        path = f"{FRAMELENS.parent.resolve()}:{os.environ['PATH']}"
        return run(*command, cwd=self.folder, env={**os.environ, "PATH": path, "HOME": str(self.folder)}).stdout

    def bash(self, line):
        script = 'source "$0"; COMP_LINE=$1; COMP_POINT=${#1}; _framelens framelens; echo "${COMPREPLY[@]}"'
        return self.shell("bash", "-c", script, SHARE.resolve() / "bash-completion/completions/framelens", f"framelens {line}")

    def fish(self, line):
        return self.shell("fish", "--no-config", "-c", "source $argv[1]; complete -C $argv[2]",
                          SHARE.resolve() / "fish/vendor_completions.d/framelens.fish", f"framelens {line}")

    def zsh(self, line):
        script = 'compadd() { print -- ${(P)2} }; _files() { print files }; words=("${(@s: :)1}"); CURRENT=$#words; source $0'
        return self.shell("zsh", "-fc", script, SHARE.resolve() / "zsh/vendor-completions/_framelens", f"framelens {line}")

    def test_commands_options_and_choices(self):
        for shell in (self.bash, self.fish, self.zsh):
            for line, expected in CASES.items():
                with self.subTest(shell=shell.__name__, line=line):
                    self.assertEqual(sorted(shell(line).split()), expected.split())

    def test_a_value_after_an_equals_sign(self):
        self.assertEqual(self.bash("record --gpu=i").split(), ["isolated"])
        self.assertEqual(self.fish("record --gpu=i").split(), ["--gpu=isolated"])

    def test_a_name_with_a_space(self):
        for name in (r"my\ game.flens", "'my game.flens'"):
            self.assertEqual(self.bash(f"report {name} zon").split(), ["zones"])

    def test_files_and_the_games_own_words_are_left_to_the_shell(self):
        (self.folder / "race.flens").touch()
        self.assertEqual(self.fish("report ra").split(), ["race.flens"])
        self.assertEqual(self.zsh("report ra"), "files\n")
        self.assertEqual(self.bash("record -- game --on-f").split(), [])


class ManualPage(support.TestCase):
    def test_renders_cleanly_and_has_every_option(self):
        done = run("man", "--warnings", "-l", SHARE / "man/man1/framelens.1", env={**os.environ, "LC_ALL": "C.UTF-8", "MANWIDTH": "120"})
        self.assertEqual(done.stderr, "")
        for command in ("record", "report", "shader analyze", "session start"):
            section = re.search(rf"^   framelens {command}\n(.*?)^   \S", done.stdout, re.MULTILINE | re.DOTALL)[1]
            options = set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", run(FRAMELENS, *command.split(), "--help").stdout, re.MULTILINE))
            self.assertGreater(len(options), 5)
            self.assertEqual({option for option in options if option not in section}, {"--help"})


if __name__ == "__main__":
    support.main()
