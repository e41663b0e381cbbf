#!/usr/bin/env bash
# Builds the portable Windows bundle under Wine, unpacks it, and works it through its window and its command line.
# Run it as root on Debian, with micromamba on PATH. What it exports is left in build/check-wine/.
#
#   packaging/check_wine.sh           in a temporary folder
#   packaging/check_wine.sh FOLDER    keeps Wine, the Windows Python and the bundle there, and reuses the first two
set -euo pipefail
cd "$(dirname "$0")/.."
home=$(realpath "${1:-$(mktemp -d)}") keep=${1:-}
out=$PWD/build/check-wine python=$home/python work=$home/work bundle=$home/unpacked/resample
system=$home/prefix/drive_c/windows/system32
rm -rf "$out" "$work" "$home/source" "$home/unpacked" "$home"/prefix/drive_c/users/*/AppData/Local/{Resample,numba}
mkdir -p "$out" "$work" "$home/source"
export WINEPREFIX=$home/prefix WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe=;ucrtbase,mscms=n,b"
export LANG=C.UTF-8 LC_ALL=C.UTF-8

# shellcheck source=packaging/window_steps.sh
. packaging/window_steps.sh

as_windows() { echo "Z:${1//\//\\}"; }
# Python will not start under Wine if a standard stream is a plain file, so each is a pipe.
# Debian's Wine has no preloader to reserve the addresses that it needs, so a heap placed at random could take one.
piped() { : | setarch --addr-no-randomize wine "$@" 2>&1 | cat; }
windows_python() { WINEPATH="$(as_windows "$python");$(as_windows "$python/Library/bin")" piped "$python/python.exe" "$@"; }
start_app() { piped "$bundle/resample-gui.exe" "$@"; }
work_typed="$(as_windows "$work")\\"

install_tools() {
    export DEBIAN_FRONTEND=noninteractive
    apt-get -qq update
    apt-get -qq install --yes --no-install-recommends wine wine64 gcc-mingw-w64-x86-64-win32 xvfb xdotool openbox \
        imagemagick fonts-liberation unzip python3-venv >/dev/null
    python3 -m venv "$home/tools"
    "$home/tools/bin/pip" install --quiet uv
    micromamba create --quiet --yes --platform win-64 --channel conda-forge --prefix "$python" python=3.11
    micromamba create --quiet --yes --platform win-64 --channel conda-forge --prefix "$home/icu" icu
}

install_libraries() {
    git ls-files -z --cached --others --exclude-standard | tar --null --files-from=- --create | tar -x -C "$home/source"
    "$home/tools/bin/uv" pip install --quiet --link-mode copy --python-platform x86_64-pc-windows-msvc \
        --python "$home/tools/bin/python" --python-version 3.11 --target "$python/Lib/site-packages" \
        --constraint packaging/constraints.txt --reinstall-package resample-gui "$home/source[bundle]"
}

library() { x86_64-w64-mingw32-gcc -shared -o "$system/$1.dll" "${@:2}"; }

# Wine 8 lacks three libraries that Windows has. These stand in for them, outside the bundle.
make_prefix() {
    local icu version name
    wineboot --init 2>/dev/null
    wine winecfg -v win10
    cp /usr/share/fonts/truetype/liberation*/LiberationSans-*.ttf "$system/../Fonts"
    library bcryptprimitives -x c - -ladvapi32 <<<'
        unsigned char SystemFunction036(void *, unsigned long);
        int ProcessPrng(void *bytes, unsigned long long count) { return SystemFunction036(bytes, count); }'
    for name in OpenColorProfileW CloseColorProfile GetColorProfileFromHandle WcsCreateIccProfile; do
        echo "long long $name(void) { return 0; }"
    done | library mscms -x c -
    icu=$(basename "$home"/icu/Library/bin/icuuc[0-9]*.dll .dll)
    version=${icu#icuuc}
    cp "$home"/icu/Library/bin/icu{uc,dt}"$version.dll" "$system"
    {
        echo EXPORTS
        x86_64-w64-mingw32-objdump -p "$python/Lib/site-packages/PySide6/Qt6Core.dll" | grep -oiw 'ucnv_\w*' |
            sed "s/.*/& = $icu.&_$version/"
    } >"$home/icuuc.def"
    library icuuc "$home/icuuc.def"
    wineserver --wait
}

build() {
    (cd "$home/source" && windows_python packaging/build.py --portable --installed)
    unzip -q "$home"/source/dist/*.zip -d "$home/unpacked"
    ! find "$bundle" | grep -iE '/(icuuc|mscms|bcryptprimitives)\.dll' || fail "a stand-in got into the bundle"
    # Wine's own C runtime lacks functions that numpy needs, and that Windows has.
    cp "$python/ucrtbase.dll" "$bundle"
}

[ -e "$home/ready" ] || install_tools
install_libraries
start_screen
trap 'wineserver --kill || true; kill $(jobs -p) 2>/dev/null || true; [ -n "$keep" ] || rm -rf "$home"' EXIT
[ -e "$home/ready" ] || make_prefix
touch "$home/ready"
build
cut -d, -f1,4 assets/examples/Auto.csv >"$work/cars.csv"
use_window
! find "$WINEPREFIX/drive_c/users" -name resample.log | grep . || fail "the app logged an exception"
# The first program to draw starts Wine's desktop, which inherits its pipes and holds them open. This one has none.
wine notepad >/dev/null 2>&1 &
window Notepad
(cd "$work" && windows_python "$home/source/packaging/check_program.py" "$(as_windows "$bundle")") || fail "the command line"
! find "$bundle" -name '*.nb[ic]' | grep . || fail "the app wrote inside its bundle"
echo "The Windows bundle works under Wine."
