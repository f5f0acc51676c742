# shellcheck shell=bash
# What the scripts have in common. Messages go to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# These are enough for a build with -DPOLYGLOW_WINDOW=OFF.
engine_packages=(
  g++ cmake ninja-build pkg-config
  libgl-dev libegl-dev libopengl-dev libglm-dev libstb-dev fonts-roboto-unhinted
  ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd
  libcli11-dev libfmt-dev nlohmann-json3-dev libpng-dev libhdf5-dev libtomlplusplus-dev libnanoflann-dev
  zlib1g-dev libminizip-dev libuv1-dev libutfcpp-dev libkissfft-dev libopenmpi-dev openmpi-bin libgl1-mesa-dri libegl-mesa0
)
# shellcheck disable=SC2034 # The scripts that source this use it.
program_packages=("${engine_packages[@]}" libglfw3-dev libglew-dev libglx-dev libx11-dev libimgui-dev libglx-mesa0 ffmpeg)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

update_package_lists() {
  as_root apt-get update -qq >&2 || echo "Some package lists could not be updated." >&2
}

# Installs whichever of the named Debian or Ubuntu packages are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. The equivalents of these are needed: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    echo "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  echo "Installing: ${missing[*]}" >&2
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# unpack_package PACKAGE FOLDER puts the files of a Debian or Ubuntu package into a new folder, and installs nothing.
unpack_package() {
  local download
  download=$(mktemp -d)
  (cd "$download" && apt-get download -qq "$1" 2>/dev/null) || { update_package_lists && (cd "$download" && apt-get download -qq "$1"); }
  dpkg -x "$download"/*.deb "$download/files"
  mkdir -p "$(dirname "$2")"
  mv "$download/files" "$2"
  rm -r "$download"
}

# python_tools FOLDER PYTHON PIP_ARGUMENT... installs Python packages into the virtual environment in that folder.
python_tools() {
  [[ -d $1 ]] || "$2" -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --no-compile --only-binary :all: "${@:3}" >&2
}

# build TARGET [CMAKE_OPTION...] builds into build/release.
build() {
  local target=$1
  shift
  if (($# > 0)) || [[ ! -f $root/build/release/build.ninja ]]; then
    cmake -S "$root" --preset release --log-level=WARNING "$@" >&2
  fi
  cmake --build "$root/build/release" --target "$target" --parallel "$(nproc)" >&2
}

# mean_step_seconds TRACE KERNEL STEPS prints the mean time of a trace's last steps, from one launch of that kernel to the next.
mean_step_seconds() {
  awk -F'[:,]' -v name="\"$2\"" -v last="$3" '$2 == name {starts[$8, ++count[$8]] = $12}
    END {for (worker in count) if (count[worker] > count[most]) most = worker
         print (starts[most, count[most]] - starts[most, count[most] - last]) / last / 1e6}' "$1"
}
