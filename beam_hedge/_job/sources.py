"""List the input files."""

import glob
import hashlib
import posixpath
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from beam_hedge._errors import UsageError
from beam_hedge._job.layout import MANIFEST, OWN_NAMES, STATE
from beam_hedge._readers.archives import is_clutter
from beam_hedge._standoff import ANNOTATION_SUFFIXES
from beam_hedge._storage import full_url, is_local, locate

_VERSION_KEYS = ("ETag", "etag", "generation", "mtime", "LastModified", "last_modified", "updated", "created")
Listing = dict[str, Mapping[str, Any]]


class Source(NamedTuple):
    """`version` changes when the file does. `companions` are a standoff text's annotation files."""

    url: str
    size: int
    version: str
    companions: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The URL as the `source` column has it. A file's name need not be valid UTF-8; a column must."""
        return self.url if self.url.isascii() else self.url.encode(errors="backslashreplace").decode()


def _version(*infos: Mapping[str, Any]) -> str:
    marks = [(info.get("size"), next((str(info[key]) for key in _VERSION_KEYS if key in info), "")) for info in infos]
    return hashlib.sha256(repr(marks).encode()).hexdigest()[:16]


def _walk(filesystem: Any, folder: str) -> Listing:
    """Linked folders are followed, as a user who links a corpus in expects, but never in a circle."""
    found: Listing = filesystem.find(folder, detail=True)
    if is_local(filesystem):
        from os.path import realpath

        seen, waiting = {realpath(folder)}, [path for path, info in found.items() if info.get("islink")]
        for path in waiting:
            if filesystem.isdir(path):
                del found[path]
                if not any(
                    f"{realpath(path)}/".startswith(f"{other}/") or f"{other}/".startswith(f"{realpath(path)}/")
                    for other in seen
                ):
                    seen.add(realpath(path))
                    found |= (inner := filesystem.find(f"{path}/", detail=True))
                    waiting += [name for name, info in inner.items() if info.get("islink") and name != path]
    return {path: info for path, info in found.items() if not path.endswith("/") and info["type"] != "directory"}


def _expand(url: str) -> tuple[Any, Listing]:
    filesystem, path = locate(url)
    if filesystem.isfile(path):
        listing = {path: filesystem.info(path)}
        stem, suffix = posixpath.splitext(path)
        companions = (stem + ending for ending in ANNOTATION_SUFFIXES if suffix == ".txt")
        return filesystem, listing | {name: filesystem.info(name) for name in companions if filesystem.isfile(name)}
    if filesystem.isdir(path):
        root, listing = path, _walk(filesystem, path)
    elif glob.has_magic(path):
        root, listing = posixpath.dirname(path[: min(path.index(sign) for sign in "*?[" if sign in path)]), {}
        for match, info in filesystem.glob(path, detail=True).items():
            listing |= _walk(filesystem, match) if info["type"] == "directory" else {match: info}
        if path.endswith(".txt"):
            stems = {posixpath.splitext(name)[0] for name in listing}
            beside = filesystem.glob(f"{path.removesuffix('.txt')}.a[n12]*", detail=True)
            listing |= {
                name: info
                for name, info in beside.items()
                if name.endswith(ANNOTATION_SUFFIXES) and posixpath.splitext(name)[0] in stems
            }
    elif is_local(filesystem) and filesystem.exists(path):
        raise UsageError(f"The input {url} is a pipe or a device, which can't be read twice. Save it to a file.")
    else:
        raise UsageError(f"The input {url} does not exist.")
    return filesystem, {name: info for name, info in listing.items() if not is_clutter(name[len(root) :])}


def _without_outputs(listing: Listing, output: str | None) -> Listing:
    """Our own output, and any other that lies in the input folder, is not input."""
    marks = (name.partition(f"/{STATE}/") for name in listing if f"/{STATE}/" in name)
    folders = {folder for folder, _, _ in marks if f"{folder}/{MANIFEST}" in listing or folder == output}
    own = tuple(f"{folder}/{name}/" for folder in folders for name in (*OWN_NAMES, "report.html"))
    return {name: info for name, info in listing.items() if not f"{name}/".startswith(own)}


def list_sources(inputs: Iterable[str], output: str | None = None, standoff: bool = False) -> list[Source]:
    """Each file once, in the order of the inputs and then by name."""
    sources: dict[str, Source] = {}
    for url in inputs:
        try:
            filesystem, found = _expand(url)
        except UsageError:
            raise
        except Exception as error:  # Each fsspec back end has errors of its own.
            raise UsageError(f"Can't list the input {url}: {type(error).__name__}: {error}") from error
        listing = _without_outputs({full_url(filesystem, path): info for path, info in found.items()}, output)
        if output:
            listing = {name: info for name, info in listing.items() if not _inside_output(name, url, output)}
        if not listing:
            raise UsageError(f"The input {url} has no files. Hidden files and this job's output don't count.")
        for name, info in sorted(listing.items()):
            stem, suffix = posixpath.splitext(name)
            if suffix in ANNOTATION_SUFFIXES and f"{stem}.txt" in listing:
                continue
            companions = tuple(stem + end for end in ANNOTATION_SUFFIXES if suffix == ".txt" and stem + end in listing)
            if suffix == ".conf" and (standoff or posixpath.basename(stem) in ("annotation", "visual", "tools")):
                continue  # brat's own settings
            version = _version(info, *(listing[companion] for companion in companions))
            sources[name] = Source(name, int(info.get("size") or 0), version, companions)
    return list(sources.values())


def _inside_output(name: str, given: str, output: str) -> bool:
    """Whether a file is in the output folder, though the input that found it isn't."""
    if not name.startswith(f"{output}/"):
        return False
    filesystem, path = locate(given)
    return not f"{full_url(filesystem, path)}/".startswith(f"{output}/")
