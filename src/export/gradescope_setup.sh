#!/usr/bin/env bash
# Gradescope runs this once, as it builds the autograder's image.
set -euo pipefail
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends @PACKAGES@
cd "$(dirname "$0")"
chmod +x retake
./retake --version || {
    echo "This retake was built for a newer system. Choose a newer base image, or export from an older system." >&2
    exit 1
}
