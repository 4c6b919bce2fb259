# Sourced by the other scripts.

build_packages=(build-essential cmake ninja-build pkg-config openmpi-bin libopenmpi-dev libconfig-dev libmuparser-dev
  libpng-dev libtiff-dev zlib1g-dev libxxhash-dev libglib2.0-dev libjansson-dev libfreetype-dev libassimp-dev libteem-dev
  libwebp-dev fonts-dejavu-core)
test_packages=(libcmocka-dev clang clang-format clang-tidy libclang-rt-dev libomp-dev python3-venv git file locales chromium)

# Installs those of the given Debian packages that are missing.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. If the build fails, install this system's equivalents of: $*" >&2
    return
  fi
  local name missing=() as_root=()
  for name in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null)" = installed ] || missing+=("$name")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}"
  if [ "$(id -u)" != 0 ]; then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

# Configures and builds in the given folder; further arguments go to CMake.
build_in() {
  local folder=$1 generator=()
  shift
  [ -e "$folder/CMakeCache.txt" ] || ! command -v ninja >/dev/null || generator=(-G Ninja)
  cmake -B "$folder" "${generator[@]}" --log-level=WARNING "$@"
  cmake --build "$folder" --parallel "$(nproc)"
}
