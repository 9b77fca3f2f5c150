#!/bin/sh
# wbapp in one file. Make it executable and run it. Its arguments are those of `wbapp`, or
# --add-to-menu. The first run unpacks the program, which follows this script, into the cache.
set -eu
checksum=@CHECKSUM@
cache=${XDG_CACHE_HOME:-$HOME/.cache}/wbapp
# One place for all releases, so that an editor's plug-in still finds it after an upgrade.
program=$cache/program

unpack() {
    echo "Unpacking wbapp into $program, which is done only once" >&2
    rm -rf "$program.part"
    mkdir "$program.part"
    first_line=$(($(sed '/^exit$/q' "$0" | wc -l) + 1))
    if ! tail -n "+$first_line" "$0" | tar -xJf - --no-same-owner -C "$program.part"; then
        rm -rf "$program.part"
        echo "wbapp could not be unpacked. It needs 1.5 GB of room, and a whole download." >&2
        exit 1
    fi
    touch "$program.part/$checksum"
    rm -rf "$program"
    mv "$program.part" "$program"
}

if [ ! -e "$program/$checksum" ]; then
    # The cache holds pictures of the user's photos too, so it is for their eyes only.
    (umask 077 && mkdir -p "$cache")
    (
        flock 9 # An impatient second click waits for the first.
        [ -e "$program/$checksum" ] || unpack
    ) 9>"$program.lock"
fi
if [ "${1:-}" = --add-to-menu ]; then
    exec "$program/_internal/wbapp/packaging/install-desktop-entry" "$0"
fi
exec "$program/wbapp" "$@"
exit
