"""The build of roo-ls that the benchmarks measure by default."""

import os
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent


def build_as_released() -> Path:
    """Builds the program as `packaging/build.sh` does."""
    host = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    target = CHECKOUT / "target"
    static = {"RUSTFLAGS": "-C target-feature=+crt-static"} if "-linux-" in host else {}
    build = ["cargo", "build", "--profile", "dist", "--locked", "--target", host, "--target-dir", str(target)]
    subprocess.run(build, cwd=CHECKOUT, env=os.environ | static, check=True)
    return target / host / "dist/roo-ls"
