# shellcheck shell=bash disable=SC2154
# Works a bundle through its window, as a user would. check_install.sh and check_wine.sh source this, and give it:
#
#   $out         a folder for screenshots
#   $work        the user's folder, which holds cars.csv, and $work_typed, the same as it is typed into a dialog
#   start_app    a function that runs the window's program with its arguments

start_screen() {
    trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
    rm -f "$out/display"
    Xvfb -displayfd 3 -screen 0 1280x720x24 3>"$out/display" 2>/dev/null &
    until [ -s "$out/display" ] && DISPLAY=:$(cat "$out/display") xdotool getdisplaygeometry >/dev/null 2>&1; do sleep 0.2; done
    DISPLAY=:$(cat "$out/display")
    export DISPLAY
    openbox >/dev/null 2>&1 &
}

fail() { import -window root "$out/failed.png"; echo "FAILED: $*" >&2; exit 1; }
shown() { xdotool search --onlyvisible --name "$1" 2>/dev/null; }
appears() { for _ in $(seq $((5 * $2))); do shown "$1" >/dev/null && return; sleep 0.2; done; return 1; }
window() { appears "$1" "${2:-60}" || fail "no window called $1"; }
press() { for keys in "$@"; do xdotool key "$keys"; sleep 0.4; done; }
# Under Wine, no window has the keyboard once a file dialog closes.
focus() { xdotool windowactivate "$(shown "$1" | tail -n 1)"; sleep 0.5; }
answer() { window "$1"; sleep 1; press Home shift+End; xdotool type "$work_typed$2"; press Return; sleep 1; focus 'Resample$'; }
written() { for _ in {1..100}; do [ -s "$work/$1" ] && return; sleep 0.2; done; fail "$1 was not written"; }

save_project() { press ctrl+s; answer 'Save the project' "$1"; written "$1"; sleep 1; }

launch() {
    local started
    started=$(date +%s%3N)
    start_app "$@" &
    app=$!
    until shown 'Resample$' >/dev/null; do
        kill -0 $app && (($(date +%s%3N) - started < 120000)) || fail "the app did not start"
        sleep 0.02
    done
    echo "A window in $(($(date +%s%3N) - started)) ms"
    sleep 1
}

quit() {
    press ctrl+q
    timeout 60 tail --pid=$app -f /dev/null || fail "the app did not close"
    wait $app || fail "the app did not close cleanly"
}

# Presses the keys, then exports the table of results until it is a new one and holds a text.
# Nothing outside the window tells when a run has ended.
method() {
    local name=$1 expected=$2 try
    press "${@:3}"
    for try in {1..10}; do
        sleep 3
        press alt+f t Return
        if ! appears 'Save the table' 5; then
            press Escape Escape
            continue
        fi
        answer 'Save the table' "$name-$try.csv"
        written "$name-$try.csv"
        if grep -q "$expected" "$work/$name-$try.csv" && ! cmp -s "$work/$name-$try.csv" "${stale:-/dev/null}"; then
            stale=$work/$name-$try.csv
            import -window root "$out/$name.png"
            echo "$name: $(sed -n 2p "$work/$name-$try.csv")"
            return
        fi
    done
    fail "$name did not give $expected"
}

# A long fit runs in a process of its own, which a bundle must be able to start.
long_fit() {
    cp assets/examples/Default.csv "$work"
    echo '{"data": "Default.csv", "method": {"kind": "cross_validation", "response": "income", "predictors": ["balance"],
        "models": [{"kind": "forest", "trees": 300}], "splits": {"kind": "validation_set"}}}' >"$work/long.json"
    launch "${work_typed}long.json"
    sleep 10
    stale='' method long-fit '300 trees,\|forest' ctrl+r
    pgrep -f 'resample-gui.*--multiprocessing-fork' >/dev/null || fail "the long fit had no process of its own"
    # A slow result that is not saved would raise a question on quitting.
    save_project long.resample
    quit
}

use_window() {
    launch
    press ctrl+o
    answer '^Open$' cars.csv
    window cars.csv
    sleep 2
    # Predict something: mpg, from horsepower.
    press ctrl+t space Tab Down Tab space Tab space
    sleep 6
    method validation-set 'Degree 10,' ctrl+1
    method leave-one-out 'Degree 1,24.23151' ctrl+2
    method k-fold 'Degree 10,' ctrl+3
    method bootstrap 'mean of mpg,23.44591' ctrl+4
    press ctrl+1 ctrl+l space
    xdotool type Random
    press Return
    # Run is offered only once scikit-learn has loaded.
    sleep 10
    method forest '100 trees,' ctrl+r
    press ctrl+e
    window 'Export plot'
    press alt+s
    answer 'Save plot' curve.png
    written curve.png
    identify "$work/curve.png" >/dev/null || fail "the exported plot is no picture"
    sleep 1
    press Escape
    save_project cars.resample
    quit
    # As a double click does.
    launch "${work_typed}cars.resample"
    window cars.resample
    stale='' method reopened '100 trees,'
    quit
    long_fit
    cp "$work"/* "$out"
}
