"""<framelens/milestones.h>, as an install has it."""

import re

import support
from support import BUILD, SOURCE, run

# It uses every function, with no header of Vulkan's or OpenGL's.
GAME = """
#include <framelens/milestones.h>

int main(void) {
  const char* problem = "";
  static FramelensVulkanQueue queue;
  static struct VkCommandBuffer_T* commands;
  static FramelensGlLoader loader;
  static const FramelensMilestoneOptions* options;
  FramelensMilestones* set = framelens_milestones_create_vulkan(&queue, options, &problem);
  if (set || !*problem) return 1;
  set = framelens_milestones_create_gl(loader, options, &problem);
  framelens_milestones_begin_frame(set, commands);
  framelens_milestones_mark(set, commands, FRAMELENS_OUTSIDE_PASS, "sky");
  framelens_milestones_begin_pixels(set, commands, FRAMELENS_INSIDE_PASS, 1);
  framelens_milestones_end_pixels(set, commands, "sun");
  framelens_milestones_end_frame(set, commands);
  framelens_milestones_collect(set);
  if (framelens_milestones_last_frame(set) || framelens_milestones_take_problem(set)) return 1;
  framelens_milestones_destroy(set);
  return 0;
}
"""
STRICT = ("-Wall", "-Wextra", "-pedantic", "-Wconversion", "-Werror")
LANGUAGES = (("gcc", "c", "c99"), ("clang-19", "c", "c99"), ("g++", "c++", "c++11"),
             ("clang++-19", "c++", "c++20"))


class Header(support.TestCase):
    def compile(self, language, source, *flags, include=SOURCE / "include"):
        compiler, name, standard = language
        run(compiler, f"-std={standard}", *STRICT, "-I", include, "-x", name, "-", "-o",
            self.folder / "out", *flags, input=source)
        return self.folder / "out"

    def test_an_install_serves_c_and_cpp(self):
        prefix = self.folder / "prefix"
        run("cmake", "--install", BUILD, "--prefix", prefix)
        for language in LANGUAGES:
            run(self.compile(language, GAME, f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib",
                             "-lframelens", include=prefix / "include"))

    def test_disabled_it_leaves_nothing(self):
        for language in LANGUAGES:
            game = self.compile(language, GAME, "-DFRAMELENS_DISABLE")
            run(game)
            self.assertNotIn("framelens", run("nm", game).stdout)

    def test_the_manuals_samples_compile(self):
        """They pass Vulkan's and EGL's own handles and loaders, without a cast."""
        samples = re.findall(r"```c\n(.*?)```", (SOURCE / "docs/milestones.md").read_text(), re.S)
        self.assertEqual(len(samples), 3)
        for language in LANGUAGES:
            self.compile(language, "".join(samples), "-c")

    def test_the_library_has_no_cpp_runtime(self):
        """That would allocate in every game that loads it."""
        symbols = run("nm", BUILD / "lib/libframelens.so").stdout
        self.assertIn("framelens_milestones_mark", symbols)
        self.assertNotRegex(symbols, "__cxa_throw|__gxx_personality|_Znwm")


if __name__ == "__main__":
    support.main()
