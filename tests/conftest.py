import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import pipelines  # noqa: F401  It limits the matrix libraries' threads, before anything loads them.
from beam_hedge import Annotator
from pipelines.__main__ import main
from pipelines._command import run
from tests.helpers import ROOT, Finished

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys):
    """Run a command in this process. It must end with `status`."""

    def call(*arguments, status=0):
        capsys.readouterr()
        code = run(main, list(map(str, arguments)))
        finished = Finished(*capsys.readouterr())
        assert code == status, finished
        return finished

    return call


@pytest.fixture
def annotate(cli, tmp_path):
    """Annotate into the test's own output folder, and return what the command printed."""

    def call(source, *flags, status=0, links=False, output=tmp_path / "out"):
        return cli(
            "annotate", "--input", source, "--output", output, *flags, *["--no_links"] * (not links), status=status
        )

    return call


@pytest.fixture(scope="session")
def annotator():
    return Annotator()


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("BEAM_HEDGE_DATA", ROOT.parent / "shared" / "data"))
    if not (folder / "szeged").is_dir():
        pytest.skip("the labelled corpora are not at BEAM_HEDGE_DATA")
    return folder.resolve()
