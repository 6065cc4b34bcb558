# shellcheck shell=bash
# Enters this folder, and sets BIN to a Python environment that has the pinned requirements.
# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"

python_env "$TOOLS/judges" tests/judges/requirements.txt
export BIN=$TOOLS/judges/bin
cd tests/judges
