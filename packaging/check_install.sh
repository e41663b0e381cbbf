#!/usr/bin/env bash
# Proves an install in a bare Debian chroot. Run it as root on Debian; what it exports is left in build/check/.
#
#   packaging/check_install.sh deb       the .deb in dist/, with no Python, worked through its window
#   packaging/check_install.sh source    the README's two commands on the last commit, with only Python
set -euo pipefail
cd "$(dirname "$0")/.."
what=${1:?Say deb or source.}

# Mounts made in a namespace of our own vanish with it, so removing the chroot can never reach through one.
if [ -z "${CHROOT:-}" ]; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get -qq update
    apt-get -qq install --yes debootstrap xvfb xdotool openbox imagemagick desktop-file-utils >/dev/null
    CHROOT=$(mktemp -d)
    trap 'rm -rf --one-file-system "$CHROOT"' EXIT
    CHROOT=$CHROOT unshare --mount bash packaging/check_install.sh "$what"
    exit
fi

out=$PWD/build/check
mkdir -p "$out"
chmod 755 "$CHROOT"
debootstrap --variant=minbase bookworm "$CHROOT" >"$out/debootstrap.log"
mount -t proc proc "$CHROOT/proc"
mount --rbind /dev "$CHROOT/dev"
cp /etc/hosts /etc/resolv.conf "$CHROOT/etc"

trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
Xvfb -displayfd 3 -screen 0 1280x720x24 3>"$out/display" 2>/dev/null &
until [ -s "$out/display" ] && DISPLAY=:$(cat "$out/display") xdotool getdisplaygeometry >/dev/null 2>&1; do sleep 0.2; done
DISPLAY=:$(cat "$out/display")
export DISPLAY
openbox >/dev/null 2>&1 &

fail() { import -window root "$out/failed.png"; echo "FAILED: $*" >&2; exit 1; }
window() { timeout "${2:-60}" xdotool search --sync --onlyvisible --name "$1" >/dev/null || fail "no window called $1"; }
press() { for keys in "$@"; do xdotool key "$keys"; sleep 0.4; done; }
answer() { window "$1"; sleep 0.5; xdotool type "$2"; press Return; }
in_chroot() { chroot "$CHROOT" "$@"; }
as_user() {
    chroot --userspec=tester:tester "$CHROOT" env -i --chdir=/home/tester/work HOME=/home/tester PATH=/usr/bin LANG=C.UTF-8 DISPLAY="$DISPLAY" "$@"
}

check_source() {
    in_chroot apt-get -qq install --yes --no-install-recommends python3 ca-certificates >/dev/null
    # The chroot must trust whatever this machine's package sources are signed with.
    cp /etc/ssl/certs/ca-certificates.crt "$CHROOT/etc/ssl/trusted.crt"
    mkdir "$CHROOT/resample"
    git archive HEAD | tar -x -C "$CHROOT/resample"
    local start=(chroot "$CHROOT" env -i --chdir=/resample HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8)
    start+=(PIP_CERT=/etc/ssl/trusted.crt DISPLAY="$DISPLAY" python3 packaging/start.py)
    "${start[@]}" >"$out/start.log" 2>&1 &
    window '^Resample$' 900
    sleep 1
    press ctrl+q
    wait $! || fail "the app did not close cleanly"
    "${start[@]}" test -q | tail -n 15
}

launch() {
    local started command
    command=$(sed -n 's/^Exec=\(.*\) %f$/\1/p' "$CHROOT/usr/share/applications/resample.desktop")
    started=$(date +%s%3N)
    as_user "$command" &
    app=$!
    until xdotool search --onlyvisible --name '^Resample$' >/dev/null; do kill -0 $app || fail "the app did not start"; sleep 0.02; done
    echo "A window in $(($(date +%s%3N) - started)) ms"
    sleep 1
}

# Presses the keys, then exports the table of results and looks for a text in it.
method() {
    local name=$1 expected=$2 file=$CHROOT/home/tester/work/$1.csv
    press "${@:3}"
    sleep "${WAIT:-3}"
    press alt+f t Return
    answer 'Save the table' "/home/tester/work/$name.csv"
    sleep 1
    import -window root "$out/$name.png"
    grep -q "$expected" "$file" || fail "$name did not give $expected"
    echo "$name: $(sed -n 2p "$file")"
}

use_window() {
    launch
    press ctrl+o
    answer '^Open$' /home/tester/work/cars.csv
    window cars.csv
    sleep 6
    method validation-set 'Degree 10,' ctrl+1
    method leave-one-out 'Degree 1,24.23151' ctrl+2
    method k-fold 'Degree 10,' ctrl+3
    method bootstrap 'mean of mpg,23.44591' ctrl+4
    press ctrl+3 ctrl+l space
    xdotool type Random
    WAIT=25 method forest 'Trees 100,' Return ctrl+r
    press ctrl+e
    window 'Export plot'
    press alt+s
    answer 'Save plot' /home/tester/work/curve.png
    sleep 1
    press Escape ctrl+q Tab space
    wait $app || fail "the app did not close cleanly"
    identify "$CHROOT/home/tester/work/curve.png" >/dev/null || fail "no plot was exported"
    cp "$CHROOT"/home/tester/work/* "$out"
}

check_deb() {
    cp dist/resample_*.deb "$CHROOT/tmp/resample.deb"
    in_chroot apt-get -qq install --yes --no-install-recommends /tmp/resample.deb >/dev/null 2>&1
    ! in_chroot sh -c 'command -v python3 || command -v python' || fail "the chroot has Python"
    desktop-file-validate "$CHROOT/usr/share/applications/resample.desktop"
    in_chroot useradd --create-home tester
    install -d "$CHROOT/home/tester/work"
    cut -d, -f1,4 assets/examples/Auto.csv >"$CHROOT/home/tester/work/cars.csv"
    in_chroot chown -R tester:tester /home/tester
    mount --bind -o ro "$CHROOT/usr/lib/resample" "$CHROOT/usr/lib/resample"
    use_window
    [ ! -e "$CHROOT/home/tester/.local/share/Resample/Resample/logs/resample.log" ] || fail "the app logged an exception"
    # The other program, from another folder, must find everything already compiled.
    as_user env --chdir=/tmp NUMBA_DEBUG_CACHE=1 resample-cli cv /home/tester/work/cars.csv --response mpg --predictors horsepower \
        --degree 1-10 --repeats 10 >"$out/cache.log"
    grep -q 'data loaded' "$out/cache.log" || fail "nothing compiled was reused"
    ! grep -q 'data saved' "$out/cache.log" || fail "something was compiled again"
    launch
    press ctrl+q
    wait $app
}

"check_$what"
echo "The $what install works."
