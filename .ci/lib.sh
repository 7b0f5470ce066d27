# What the scripts here share. They run from the project's top folder.

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# from_debian PROGRAM PACKAGE... installs the packages unless the program is there.
from_debian() {
	command -v "$1" >/dev/null && return
	shift
	as_root apt-get update -qq
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -o DPkg::Lock::Timeout=600 --no-install-recommends "$@" >/dev/null
}

# from_conda PROGRAM PACKAGE puts the program on the PATH, from conda-forge unless it is there.
from_conda() {
	command -v "$1" >/dev/null && return
	prefix=${TMPDIR:-/tmp}/elydora-tools-$(id -u)/$2
	[ -x "$prefix/bin/$1" ] || micromamba create -qy -p "$prefix" -c conda-forge "$2" >/dev/null
	PATH=$PATH:$prefix/bin
}

fail() {
	echo "$0: $*" >&2
	exit 1
}
