#!/usr/bin/env bash
# Sourced by the other scripts: the Debian 12 packages that each needs, and a display to run on.
# shellcheck disable=SC2034  # The lists are used by the scripts that source this.

BUILD_PACKAGES=(
  g++ cmake ninja-build pkg-config ccache glslang-tools python3
  libfmt-dev libcli11-dev nlohmann-json3-dev libzstd-dev libxxhash-dev libdeflate-dev
  libdw-dev libdebuginfod-dev libiberty-dev libzydis-dev libvulkan-dev libxcb1-dev
  libgl-dev libegl-dev libgles-dev libx11-dev
  libpugixml-dev libre2-dev libprotozero-dev libboost1.81-dev esbuild libcairo2-dev libxcb-xinput-dev
  libarchive-dev spirv-tools spirv-headers libspirv-cross-c-shared-dev
)
RUN_PACKAGES=(
  mesa-vulkan-drivers libgl1-mesa-dri libglx-mesa0 libegl-mesa0 xvfb glslang-tools spirv-tools
  fonts-dejavu-core xauth
)
PACKAGING_PACKAGES=(dpkg-dev patchelf)
TEST_PACKAGES=(
  "${PACKAGING_PACKAGES[@]}" git man-db zsh fish
  libgtest-dev libgmock-dev binutils clang-19 lld dwz linux-perf python3.11-dbg libunwind8
  libunwind-19 luajit libopengl-dev llvm-19 graphviz
  vulkan-tools vulkan-validationlayers ffmpeg mpv vkd3d-demos glmark2-x11 glmark2-es2-x11
  chromium fonts-inter xdotool x11-apps protobuf-compiler golang-github-google-pprof-dev
)
BENCH_PACKAGES=(liblttng-ust-dev lttng-tools linux-perf python3.11-dbg libc6-dbg time uftrace vulkan-tools mpv mangohud)
LINT_PACKAGES=(git clang-format-19 clang-tidy-22 shellcheck mypy)

# Installs those of the packages that are missing, after saying which.
install_packages() {
  if ! command -v dpkg-query > /dev/null; then
    echo "This is not Debian, so nothing is installed. These packages' contents are needed: $*"
    return
  fi
  local missing=() package
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if ((EUID == 0)); then
    echo "Installing with apt-get: ${missing[*]}"
  elif command -v sudo > /dev/null; then
    echo "Installing with sudo apt-get: ${missing[*]}"
    as_root=(sudo "${as_root[@]}")
  else
    echo "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Installs what tests and lints the viewer's page. Building it needs none of that.
install_web_tools() {
  command -v npm > /dev/null || install_packages nodejs npm
  if [[ ! web/node_modules/.package-lock.json -nt web/package-lock.json ]]; then
    (cd web && npm ci --ignore-scripts --no-audit --no-fund)
  fi
}

# Starts a private X server, which ends with the script, and selects the software Vulkan driver,
# since a GPU's driver cannot present to it.
use_virtual_display() {
  local number
  exec {number}< <(exec Xvfb -displayfd 1 -screen 0 1280x720x24 -nolisten tcp -noreset 2> /dev/null)
  # shellcheck disable=SC2064  # The id is meant to be expanded now.
  trap "kill $!" EXIT
  if ! read -r -t 60 -u "$number" DISPLAY; then
    echo "Xvfb did not start. Run 'Xvfb :99' to see why." >&2
    return 1
  fi
  export DISPLAY=":$DISPLAY"
  unset WAYLAND_DISPLAY
  use_software_vulkan
}

use_software_vulkan() {
  local manifests=(/usr/share/vulkan/icd.d/lvp_icd*.json)
  export VK_ICD_FILENAMES="${VK_ICD_FILENAMES:-${manifests[-1]}}"
}
