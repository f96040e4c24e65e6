"""The layout of the package. The rest is in pyproject.toml; Beam's --setup_file needs this file."""

from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

DATA_FOLDERS = ("models", "schemas")


class BuildWithData(build_py):
    """A wheel keeps the data folders inside the package, so that they stay out of the top of site-packages."""

    def run(self) -> None:
        super().run()
        for name in DATA_FOLDERS:
            self.copy_tree(name, str(Path(self.build_lib, "beam_hedge", name)))


setup(
    packages=find_packages(include=["beam_hedge*", "pipelines*"]),
    package_data={"": ["*.json", "*.jsonl", "*.html", "*.css", "*.js", "py.typed", "rules/*.toml"]},
    include_package_data=False,
    cmdclass={"build_py": BuildWithData},
)
