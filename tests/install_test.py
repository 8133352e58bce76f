"""An install that has been moved works for an outside project and an ordinary user."""

import os
import re
import resource
import shlex
import shutil

import injected_libraries
import support
from support import BUILD, SOURCE, Capture, run

GAME = SOURCE / "tests/programs/frames.c"


class Install(support.TestCase):
    def setUp(self):
        super().setUp()
        self.folder.chmod(0o777)
        run("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved")
        self.framelens = self.prefix / "bin/framelens"

    def as_ordinary_user(self, *command, locked_bytes=8 << 20, **options):
        def limit():
            allowed = min(locked_bytes, resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] % 2**64)
            resource.setrlimit(resource.RLIMIT_MEMLOCK, (allowed, allowed))

        user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
        return run(*command, cwd=self.folder, preexec_fn=limit,
                   env={**os.environ, "HOME": str(self.folder)}, **user, **options)

    def ordinary_user_can_sample(self):
        return self.as_ordinary_user("perf", "stat", "-e", "cpu-clock:u", "true", status=None).returncode == 0

    def build_with_pkg_config(self):
        flags = run("pkg-config", "--cflags", "--libs", "framelens",
                    env={**os.environ, "PKG_CONFIG_PATH": str(self.prefix / "lib/pkgconfig")})
        run("cc", "-O2", "-g", GAME, "-o", self.folder / "game", *shlex.split(flags.stdout))
        return self.folder / "game"

    def test_pkg_config_and_an_ordinary_user(self):
        game = self.build_with_pkg_config()
        sampled = self.ordinary_user_can_sample()
        # Without a limit of its own, it needs the user's allowance, which other tests may be using.
        for locked_bytes in (8 << 20, 0) if os.geteuid() == 0 else (8 << 20,):
            self.as_ordinary_user(self.framelens, "record", "-o", self.path, "--", game, "busy",
                                  locked_bytes=locked_bytes)
            capture = Capture(self.path)
            self.assertEqual(capture.zones()["update"]["count"], 40)
            if sampled:
                self.assertGreater(capture.by("samples", "function")["main"]["total_samples"], 200)
                self.assertGreater(capture.sources()["context-switches"]["records"], 0)
            else:
                self.assertEqual(capture.sources()["context-switches"]["state"], "unavailable")

    def test_an_ordinary_user_and_a_plugin_that_is_deleted_once_loaded(self):
        if not self.ordinary_user_can_sample():
            self.skipTest("the kernel refuses perf events")
        host = shutil.copy(support.program("load_plugins"), self.folder)
        (self.folder / "symbols").mkdir()
        for folder in (self.folder, self.folder / "symbols"):
            shutil.copy(support.program("libplugin_first.so"), folder / "live.so")
        self.as_ordinary_user(self.framelens, "record", "-o", self.path, "--debug-folder", "symbols", "--",
                              "env", f"LD_LIBRARY_PATH={self.prefix}/lib", host, "-", "./live.so")
        functions = Capture(self.path).by("samples", "function")
        self.assertGreater(functions["first_work"]["self_samples"], 150)
        self.assertGreater(functions["main"]["total_samples"], 150)

    def test_an_ordinary_user_cannot_attach_to_another_users_game(self):
        if os.geteuid() != 0:
            self.skipTest("it takes root to be two users")
        game = self.start(support.program("steady"))
        done = self.as_ordinary_user(self.framelens, "record", "--pid", game.pid, status=1)
        self.assertIn("not yours", done.stderr)

    def test_the_vulkan_layer_moves_along(self):
        run(self.framelens, "record", "-o", self.path, "--", "vkcube", "--c", "10")
        self.assertEqual(len(Capture(self.path).rows("frames")), 10)

    def test_find_package(self):
        (self.folder / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.16)
            project(game C)
            find_package(framelens 0.1 REQUIRED)
            add_executable(game "{GAME}")
            target_link_libraries(game PRIVATE framelens::framelens)""")
        build = self.folder / "build"
        run("cmake", "-G", "Ninja", "-S", self.folder, "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run("cmake", "--build", build)
        self.assertEqual(self.record(build / "game", "busy").zones()["hitch"]["count"], 1)

    def test_injected_libraries_need_only_libc_and_export_only_their_own(self):
        self.assertEqual(injected_libraries.faults(self.prefix, (99,)), [])
        self.assertIn("libframelens.so needs memcpy of glibc 2.14", injected_libraries.faults(self.prefix, (2, 13)))

    def test_the_packages(self):
        deb, tarball = sorted(run(SOURCE / "scripts/make-packages", BUILD, self.folder).stdout.split(), key=lambda name: name[-1])
        self.assertRegex(run("dpkg-deb", "--field", deb, "Depends").stdout, r"libc6 .*libfmt")
        run("dpkg-deb", "--extract", deb, self.folder / "root")
        (self.folder / "my tools").mkdir()
        run("tar", "-xf", tarball, "--strip-components=1", "-C", self.folder / "my tools")
        for prefix in (self.folder / "root/usr", self.folder / "my tools"):
            self.as_ordinary_user(prefix / "bin/framelens", "record", "--no-self-test", "-o", self.path, "--", "vkcube", "--c", "10")
            self.assertEqual(len(Capture(self.path).rows("frames")), 10)
            self.assertTrue((prefix / "share/man/man1/framelens.1.gz").exists())
        for name in ("bin/framelens", "lib/framelens/framelens-shader-worker"):
            self.assertRegex(run("ldd", self.folder / "my tools" / name).stdout, r"libfmt\S* => .*my tools")

    def test_fetch_content_builds_the_sdk_with_no_package(self):
        (self.folder / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.22)
            project(game C)
            include(FetchContent)
            set(FRAMELENS_PARTS sdk)
            FetchContent_Declare(framelens SOURCE_DIR "{SOURCE}")
            FetchContent_MakeAvailable(framelens)
            add_executable(game "{GAME}")
            target_link_libraries(game PRIVATE framelens::framelens)
            framelens_add_manifest(game "{SOURCE}/tests/events/game.man")""")
        build = self.folder / "build"
        hidden = [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("INCLUDE", "LIBRARY", "PACKAGE")]
        configured = run("cmake", "-G", "Ninja", "-S", self.folder, "-B", build, "-DCMAKE_FIND_ROOT_PATH=/nonexistent", *hidden,
                         f"-DFRAMELENS_COMMAND={self.framelens}")
        self.assertIn("vulkan_core.h is missing", configured.stdout)
        run("cmake", "--build", build)
        headers = set(re.findall(r"^ +/usr/include/(\S+)", run("ninja", "-C", build, "-t", "deps").stdout, re.MULTILINE))
        owners = run("dpkg", "-S", *(f"/usr/include/{name}" for name in headers)).stdout
        self.assertEqual(set(re.findall(r"^([a-z+-]+?)-?\d*-dev", owners, re.MULTILINE)), {"libc", "libstdc++", "linux-libc"})
        self.assertEqual(self.record(build / "game", "busy").zones()["hitch"]["count"], 1)


if __name__ == "__main__":
    support.main()
