# What the scripts share: packages and the build. Sourced, not run.
# shellcheck shell=bash

# shellcheck disable=SC2034 # The scripts use it.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

required_packages=(
  cmake g++ ninja-build pkg-config libbenchmark-dev libboost-dev libcli11-dev libfmt-dev
  libeigen3-dev libhwloc-dev libhwy-dev libpcre2-dev libpng-dev libtbb-dev libtiff-dev
  libpugixml-dev libxxhash-dev libzip-dev rapidjson-dev binutils git valgrind
)
build_packages=(
  "${required_packages[@]}" ocl-icd-opencl-dev opencl-clhpp-headers
  libvart-dev libxir-dev libunilog-dev libonnx-dev libprotobuf-dev libopencv-imgcodecs-dev libdnnl-dev
)
test_packages=(
  libgtest-dev libgmock-dev libbenchmark-tools python3-scipy libxml2-utils chromium firefox-esr
  slurm-wlm munge libonnx-testdata iproute2 curl jq make xz-utils
)
lint_packages=(
  libgtest-dev libgmock-dev clang-22 clang-format-22 clang-tidy-22 libomp-22-dev node-typescript shellcheck mypy
)
# PoCL makes the processor an OpenCL device, for machines that have no other.
if ! compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null; then
  build_packages+=(pocl-opencl-icd)
fi

# An active conda environment is used as it is, if it is meant for this: `base` is often active too.
environment=""
if [[ -f ${CONDA_PREFIX-}/include/benchmark/benchmark.h && -n ${CONDA_PREFIX-} ]]; then
  environment=$CONDA_PREFIX
fi

say() { printf '%s\n' "$*" >&2; }
# Status 2, since 1 would mean a regression.
fail() {
  say "$*"
  exit 2
}

# Installs those of the Debian packages that are missing. Where it cannot, it names them.
install_packages() {
  [[ -z $environment ]] || return 0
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

# configure SOURCE PRESET FOLDER [arguments of CMake]. Standard output stays clean.
configure() {
  local source=$1 preset=$2 folder=$3 cache=$3/CMakeCache.txt settings=()
  shift 3
  # CMake would keep the compiler and the libraries that it found in another environment.
  if [[ -f $cache && $(sed -n 's/^KERNGAUGE_ENVIRONMENT:STRING=//p' "$cache") != "$environment" ]]; then
    rm -r "$cache" "$folder/CMakeFiles"
  fi
  if [[ -n $environment ]]; then
    settings=("-DKERNGAUGE_ENVIRONMENT:STRING=$environment" "-DCMAKE_PREFIX_PATH=$environment"
      "-DCMAKE_IGNORE_PREFIX_PATH=/usr;/usr/local;/")
  fi
  cmake -S "$source" --preset "$preset" -B "$folder" "${settings[@]}" "$@" |
    { grep -E '^-- (The .* left out|CUDA )' >&2 || true; } || exit 2
}

# build SOURCE PRESET [arguments of CMake], into the preset's own folder.
build() {
  local source=$1 preset=$2 folder=$1/build
  shift 2
  [[ $preset == release || $preset == test ]] || folder+=/$preset
  configure "$source" "$preset" "$folder" "$@"
  (cd "$source" && cmake --build --preset "$preset" --parallel "$(nproc)") >&2 || exit 2
}

# The program, for this machine. A new build leaves CUDA out where there is no GPU, since nvcc takes
# a quarter of the time.
build_for_here() {
  if [[ -f $root/build/CMakeCache.txt ]]; then build "$root" release; else build "$root" release -DKERNGAUGE_CUDA=AUTO; fi
}

# conda_create FOLDER [arguments of `create`], from conda-forge alone.
conda_create() {
  local installer
  installer=$(type -P micromamba mamba conda | head -n 1) || true
  [[ -n $installer ]] || fail "Installing ${*:2} from conda-forge needs micromamba, mamba or conda"
  say "Installing ${*:2} from conda-forge"
  "$installer" create --quiet --yes --channel conda-forge --override-channels --prefix "$@" >&2 ||
    fail "Could not install ${*:2} from conda-forge"
}
