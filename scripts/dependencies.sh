# shellcheck shell=bash
# What Assay is built and tested with: Debian 12's packages, or conda-forge's on any other system.

debian_build=(
  g++ cmake ninja-build ccache mold pkg-config
  libboost1.81-dev libboost-filesystem1.81-dev libboost-test1.81-dev
  libbrotli-dev
  libbz2-dev
  libcli11-dev
  libcurl4-openssl-dev
  libdeflate-dev
  libfast-float-dev
  libfmt-dev
  libfyaml-dev
  libhwy-dev
  libidn2-dev
  libisal-dev
  liblz4-dev
  liblzma-dev
  libpcre2-dev
  libpq-dev
  libpython3-dev
  libre2-dev
  libseccomp-dev
  libsimdjson-dev
  libsnappy-dev
  libsqlite3-dev
  libssl-dev
  libthrift-dev
  libtomlplusplus-dev
  libutf8proc-dev
  libxerces-c-dev
  libxxhash-dev
  libzip-dev
  libzstd-dev
  python3-jsonschema
  python3-yaml
  rapidjson-dev
)
debian_test=(bzip2 chromium git openssl patch postgresql-15 qemu-user tzdata xz-utils zip zstd)

# SQLite's programs change between versions, and the masks are tested on this one and on Debian's.
current_sqlite=libsqlite=3.53.4

conda_build=(
  gxx=14 binutils sysroot_linux-64=2.28 cmake=4 ninja ccache mold pkg-config patchelf nodejs=22
  brotli=1
  bzip2=1
  cli11=2.7
  fast_float=8
  fmt=12.2
  isa-l=2
  jsonschema-specifications
  libboost-devel=1.91
  libcurl=8
  libdeflate=1
  libfyaml==0.9 # 0.9.5 and 0.9.6 reject a block scalar whose header has a line of its own
  libhwy=1.4
  libiconv=1
  libidn2=2
  liblzma-devel=5
  libpq=18
  libseccomp=2
  "$current_sqlite"
  libthrift=0.22
  libutf8proc=2
  libzip=1
  lz4-c=1
  openssl=3
  pcre2=10
  python=3.13
  pyyaml=6
  rapidjson=1.1.0.post20250205
  re2=2025.11
  simdjson=4.6
  snappy=1
  tomlplusplus=3.3
  xerces-c=3.3
  xxhash=0.8
  zlib=1
  zstd=1
)
conda_test=(git patch postgresql=18 xz zip)

fail() {
  printf './dev: %s\n' "$*" >&2
  exit 2
}

is_debian_12() { grep -qsx VERSION_CODENAME=bookworm /etc/os-release; }

# use_packages debian|conda
# Sets `package_set` and `build_folder`. Each set has a build of its own.
use_packages() {
  package_set=$1
  build_folder=build
  case $1 in
  debian) PATH=$PATH:/usr/lib/postgresql/15/bin ;;
  conda)
    ! is_debian_12 || build_folder=build-conda
    PATH=$PWD/$build_folder/conda/bin:$PWD/$build_folder/conda-test/bin:$PATH
    ;;
  *) fail "ASSAY_PACKAGES is '$1', and must be debian or conda" ;;
  esac
}

# install_packages DEBIAN_PACKAGE...
install_packages() {
  local package missing=() as_root=()
  [ "$package_set" = debian ] || fail "this command needs the packages of Debian 12; run it there"
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing these Debian packages: ${missing[*]}"
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# install_from_conda FOLDER PACKAGE...
install_from_conda() {
  local record=$1/.packages
  [ "$(cat "$record" 2>/dev/null)" != "${*:2}" ] || return 0
  command -v micromamba >/dev/null ||
    fail "this needs packages from conda-forge, and micromamba is not on the PATH. It is one file" \
      "and needs no root: see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
  echo "Installing these conda-forge packages in $1: ${*:2}"
  local action=create
  [ ! -d "$1/conda-meta" ] || action=install
  micromamba "$action" -y -q -p "$PWD/$1" --override-channels -c conda-forge "${@:2}"
  echo "${*:2}" >"$record"
}

install_build_packages() {
  if [ "$package_set" = debian ]; then
    install_packages "${debian_build[@]}"
    command -v npm >/dev/null || install_packages nodejs npm
  else
    [ "$(uname -sm)" = "Linux x86_64" ] ||
      fail "conda-forge's packages serve Linux on x86-64 only; on $(uname -sm), use the Dockerfile"
    install_from_conda "$build_folder/conda" "${conda_build[@]}"
    # The kernel headers that come with glibc 2.28 are older than Landlock.
    install_from_conda "$build_folder/conda-kernel" --no-deps kernel-headers_linux-64=5.14
  fi
}

install_clients() {
  [ tests/mcp/node_modules/.package-lock.json -nt tests/mcp/package-lock.json ] ||
    npm ci --prefix tests/mcp --no-audit --no-fund --loglevel error
}

install_test_packages() {
  install_build_packages
  install_clients
  if [ "$package_set" = conda ]; then
    install_from_conda "$build_folder/conda-test" "${conda_test[@]}"
    return
  fi
  install_packages "${debian_test[@]}"
  if command -v micromamba >/dev/null; then
    install_from_conda build/sqlite/conda "$current_sqlite"
    ln -sf conda/lib/libsqlite3.so.0 build/sqlite/
  fi
}
