# What the scripts share: packages and the build. Sourced, not run.
# shellcheck shell=bash

# shellcheck disable=SC2034 # The scripts use it.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(
  cmake g++ ninja-build pkg-config libbenchmark-dev libboost-dev libcli11-dev libfmt-dev
  libeigen3-dev libhwloc-dev libhwy-dev libpng-dev libtbb-dev libtiff-dev libxxhash-dev rapidjson-dev
  ocl-icd-opencl-dev opencl-clhpp-headers
  libvart-dev libxir-dev libunilog-dev libopencv-imgcodecs-dev libdnnl-dev
)
# PoCL makes the processor an OpenCL device, for machines that have no other.
if ! compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null; then
  build_packages+=(pocl-opencl-icd)
fi

say() { printf '%s\n' "$*" >&2; }
# Status 2, since 1 would mean a regression.
fail() {
  say "$*"
  exit 2
}

# Installs those of the Debian packages that are missing. Where it cannot, it names them.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "There is no apt here. If what follows fails, install your system's equivalents of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${Status} ' "$package" 2>/dev/null) != *'ok installed'* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      fail "These packages are missing, and there is no sudo. As root: apt-get install ${missing[*]}"
    fi
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  # One unreachable source makes this fail, though the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq >&2 || true
  if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null; then
    fail "Could not install ${missing[*]}"
  fi
}

# A word that `kerngauge ab` and any shell read back as it is.
quoted() { printf "'%s'" "${1//\'/\'\\\'\'}"; }

# build SOURCE PRESET [arguments of CMake]. Standard output stays clean.
build() {
  local source=$1 preset=$2
  shift 2
  (
    cd "$source" &&
      cmake --preset "$preset" "$@" | { grep -E '^-- (The .* left out|CUDA )' || true; } &&
      cmake --build --preset "$preset" --parallel "$(nproc)"
  ) >&2 || exit 2
}
