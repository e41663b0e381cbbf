#!/usr/bin/env bash
# Proves an install in a bare Debian chroot. Run it as root on Debian; what it exports is left in build/check/.
#
#   packaging/check_install.sh deb       the .deb in dist/, with no Python, worked through its window
#   packaging/check_install.sh source    the README's two commands on the last commit, with only Python
#
# Any further arguments of the second go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
what=${1:?Say deb or source.}

# Mounts made in a namespace of our own vanish with it, so removing the chroot can never reach through one.
if [ -z "${CHROOT:-}" ]; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get -qq update
    apt-get -qq install --yes debootstrap xvfb xdotool openbox imagemagick desktop-file-utils \
        shared-mime-info libglib2.0-bin >/dev/null
    CHROOT=$(mktemp -d)
    trap 'rm -rf --one-file-system "$CHROOT"' EXIT
    CHROOT=$CHROOT unshare --mount bash packaging/check_install.sh "$@"
    exit
fi

out=$PWD/build/check
mkdir -p "$out"
chmod 755 "$CHROOT"
debootstrap --variant=minbase bookworm "$CHROOT" >"$out/debootstrap.log"
mount -t proc proc "$CHROOT/proc"
mount --rbind /dev "$CHROOT/dev"
cp /etc/hosts /etc/resolv.conf "$CHROOT/etc"

work=$CHROOT/home/tester/work work_typed=/home/tester/work/
# shellcheck source=packaging/window_steps.sh
. packaging/window_steps.sh
start_screen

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
    "${start[@]}" test -q "$@" | tail -n 15
}

start_app() { as_user "$(sed -n 's/^Exec=\(.*\) %f$/\1/p' "$CHROOT/usr/share/applications/resample.desktop")" "$@"; }

# A desktop would update these two databases as the package is installed.
check_double_click() {
    local share=$CHROOT/usr/share type
    update-mime-database "$share/mime" 2>/dev/null
    update-desktop-database "$share/applications"
    type=$(XDG_DATA_DIRS=$share gio info -a standard::content-type "$work/cars.resample" | sed -n 's/.*content-type: //p')
    grep -qx "$type=resample.desktop;" "$share/applications/mimeinfo.cache" || fail "a project ($type) does not open in Resample"
}

leave_one_out() {
    as_user resample-cli cv cars.csv --response mpg --predictors horsepower --splits leave_one_out --json |
        grep 24.23151 >/dev/null || fail "no result with $1"
}

check_damaged_machine() {
    find "$CHROOT/home/tester/.cache" -name '*.nb[ic]' -exec truncate --size 0 {} +
    leave_one_out "an emptied cache"
    mount -t tmpfs -o size=4k,mode=777 full "$CHROOT/home/tester/.cache"
    head -c 4096 /dev/zero >"$CHROOT/home/tester/.cache/filler"
    leave_one_out "a full disk"
    mount --bind -o ro "$CHROOT/home/tester" "$CHROOT/home/tester"
    leave_one_out "a read-only home"
    mount -t tmpfs -o mode=777 stick "$work"
    cp "$out/cars.resample" "$work"
    launch "${work_typed}cars.resample"
    window cars.resample
    stale='' method read-only-home '100 trees,' ctrl+r
    quit
}

check_deb() {
    cp dist/resample_*.deb "$CHROOT/tmp/resample.deb"
    in_chroot apt-get -qq install --yes --no-install-recommends /tmp/resample.deb >/dev/null 2>&1
    ! in_chroot sh -c 'command -v python3 || command -v python' || fail "the chroot has Python"
    desktop-file-validate "$CHROOT/usr/share/applications/resample.desktop"
    in_chroot useradd --create-home tester
    install -d "$work"
    cut -d, -f1,4 assets/examples/Auto.csv >"$work/cars.csv"
    in_chroot chown -R tester:tester /home/tester
    mount --bind -o ro "$CHROOT/usr/lib/resample" "$CHROOT/usr/lib/resample"
    use_window
    [ ! -e "$CHROOT/home/tester/.local/share/Resample/Resample/logs/resample.log" ] || fail "the app logged an exception"
    # The other program, from another folder, must find everything already compiled.
    as_user env --chdir=/tmp NUMBA_DEBUG_CACHE=1 resample-cli cv /home/tester/work/cars.csv --response mpg --predictors horsepower \
        --degree 1-10 --repeats 10 >"$out/cache.log"
    grep -q 'data loaded' "$out/cache.log" || fail "nothing compiled was reused"
    ! grep -q 'data saved' "$out/cache.log" || fail "something was compiled again"
    check_double_click
    check_damaged_machine
    build/venv/bin/python packaging/check_program.py "$CHROOT/usr/lib/resample"
}

"check_$what" "${@:2}"
echo "The $what install works."
