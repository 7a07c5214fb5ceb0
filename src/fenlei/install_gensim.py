"""Build and install gensim, whose word2vec several models start from. It needs a C++ compiler.

gensim has no wheel for Python 3.14, and the C in its source release is too old to compile there.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_VERSION = "4.4.0"


def install() -> None:
    with tempfile.TemporaryDirectory() as folder:
        _pip("download", "--no-deps", "--no-binary=gensim", "--dest", folder, f"gensim=={_VERSION}")
        shutil.unpack_archive(Path(folder, f"gensim-{_VERSION}.tar.gz"), folder)
        source = Path(folder, f"gensim-{_VERSION}")
        # Without them, gensim's build has today's Cython write them anew.
        for generated in [*source.rglob("*.c"), *source.rglob("*.cpp")]:
            generated.unlink()
        # The release lacks the Cython source of its edit distance, which word2vec does not use.
        _drop_lines(source / "setup.py", "fastss")
        _drop_lines(source / "gensim/similarities/__init__.py", "levenshtein")
        _pip("install", str(source))


def _drop_lines(path: Path, word: str) -> None:
    lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
    path.write_text("".join(line for line in lines if word not in line), encoding="utf-8")


def _pip(*arguments: str) -> None:
    if subprocess.run([sys.executable, "-m", "pip", *arguments]).returncode:
        raise SystemExit(f"error: pip could not {arguments[0]} gensim, for the reason above")


if __name__ == "__main__":
    install()
