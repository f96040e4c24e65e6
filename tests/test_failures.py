"""Real processes, stopped in the middle of their work."""

import gzip
import ipaddress
import os
import random
import resource
import subprocess

import psutil
import pyarrow.parquet as pq
import pytest

from tests.helpers import ANNOTATE, all_rows, documents, jsonl, wait_for, write

ROUNDS = int(os.environ.get("BEAM_HEDGE_KILLS", "1"))


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """A command that lacks only its output, and the rows of a clean run."""
    folder = tmp_path_factory.mktemp("job")
    write(folder / "in/plain.jsonl", jsonl(documents(1500)) + "{broken\n")
    write(folder / "in/packed.jsonl.gz", gzip.compress(jsonl(documents(1500, seed=1)).encode()))
    for record in documents(100, seed=2):
        write(folder / f"in/{record['id']}.txt", record["text"])
    command = [*ANNOTATE, "--input", folder / "in", "--no_links", "--batch_bytes", "4000", "--output"]
    subprocess.run([*command, folder / "clean"], check=True, capture_output=True)
    return command, all_rows(folder / "clean")


def start(command, output, workers=2, **options):
    arguments = [*command, output, "--direct_num_workers", str(workers)]
    return psutil.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def commits(output):
    return len(list(output.glob("_state/commits/*")))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_a_rerun_finishes(job, output):
    command, clean = job
    assert not (output / "_SUCCESS").exists()
    for part in output.glob("[sdr]*/*"):
        pq.read_table(part)
    subprocess.run([*command, output], check=True, capture_output=True, timeout=200)
    assert all_rows(output) == clean
    assert (output / "_SUCCESS").exists()


@pytest.mark.parametrize("victim", ["driver", "worker"])
@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_killed_run_is_finished_by_the_same_command(job, tmp_path, victim, seed):
    generator = random.Random(f"{victim}{seed}")
    driver, moment = start(job[0], tmp_path), generator.randrange(120)
    wait_for(lambda: commits(tmp_path) >= moment and len(driver.children()) == 2)
    workers = driver.children()
    (driver if victim == "driver" else generator.choice(workers)).kill()
    _, error = driver.communicate(timeout=120)
    if victim == "worker":
        assert (driver.returncode, "Traceback" in error, "Run the same command again" in error) == (1, False, True)
    wait_for(lambda: all(map(has_ended, workers)))
    assert_a_rerun_finishes(job, tmp_path)


def test_a_write_that_fails_half_way(job, tmp_path):
    """A limit on the size of files fails a write as a full disk does."""
    driver = start(job[0], tmp_path, workers=1)
    wait_for(lambda: commits(tmp_path) >= 5)
    driver.rlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    _, error = driver.communicate(timeout=120)
    assert (driver.returncode, "Traceback" in error, "error: Can't write" in error) == (1, False, True)
    assert_a_rerun_finishes(job, tmp_path)


def test_overlapping_runs_lose_nothing_and_listen_on_loopback_only(job, tmp_path):
    first = start(job[0], tmp_path)
    wait_for(lambda: commits(tmp_path))
    first.suspend()
    sockets = [each for process in (first, *first.children()) for each in process.net_connections()]
    second = start(job[0], tmp_path, workers=1)
    assert "Waiting for it to end" in second.stderr.readline()
    first.resume()
    assert (first.wait(120), second.wait(120)) == (0, 0)
    assert all_rows(tmp_path) == job[1]
    addresses = [
        ipaddress.ip_address(each.laddr.ip.removeprefix("::ffff:")) for each in sockets if each.status == "LISTEN"
    ]
    assert addresses
    assert all(address.is_loopback for address in addresses)
