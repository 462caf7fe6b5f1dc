#!/bin/sh
# This stands in for git when git or git-lfs starts it, which is how they reach a configuration other than the private one.

# git-lfs reads .lfsconfig. Its own check lets a transfer agent through, and it gives a URL's path to ssh unquoted.
case "$*" in
config*" -f "*.lfsconfig | config*" --blob "*.lfsconfig)
	listing=$("$REEVE_GIT" "$@") || exit
	key='(lfs\.(url|gitprotocol|fetchinclude|fetchexclude|[^=]*\.access)|remote\.[^=]*\.lfsurl)'
	printf '%s\n' "$listing" | LC_ALL=C grep -E "^$key=" | LC_ALL=C grep -iv customtransfer |
		LC_ALL=C grep -E '^lfs\.fetch(in|ex)clude=|^[^=]*=(file:///.*|([[:alnum:]_@:/.~+=-]|%20|%40)*)$'
	exit 0
	;;
esac

# Git unsets GIT_COMMON_DIR for a child that is to work in another repository.
if [ "$GIT_COMMON_DIR" != "${GIT_EXEC_PATH%/bin}" ]; then
	case "$1" in
	status) exit 0 ;; # would run a submodule's filters; even git add asks it
	pack-objects) ;;  # serves a fetch from a remote on this machine
	*)
		echo "Reeve does not run git $1 in a nested repository" >&2
		exit 1
		;;
	esac
fi
exec "$REEVE_GIT" "$@"
