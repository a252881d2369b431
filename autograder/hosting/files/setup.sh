#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
cd "${AUTOGRADER_ROOT:-/autograder}"
umask 022  # Without Landlock, student code runs as another user, who must be able to read Python.

apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends libseccomp2 python3-pip

# Ubuntu 22.04's Python is too old, so uv fetches the version that this zip was made with.
python3 -m pip install --quiet --target runtime uv
export UV_PYTHON_INSTALL_DIR=$PWD/runtime/python UV_NO_CACHE=1
runtime/bin/uv venv --quiet --python "$(cat source/python-version)" runtime/venv
runtime/bin/uv pip install --quiet --compile-bytecode --python runtime/venv -r source/requirements.txt

# A missing library should fail the build, not a student's run.
PYTHONPATH=source runtime/venv/bin/python -P -c "import autograder.hosting.gradescope"
