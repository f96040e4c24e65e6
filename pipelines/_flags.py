"""Flags that several commands share."""

import argparse

from beam_hedge._readers.options import DEFAULT_ENCODING, FORMATS, ReadOptions
from pipelines._command import Parser, names, share


def add_reading_flags(parser: Parser) -> "argparse._ArgumentGroup":
    group = parser.add_argument_group("reading")
    add = group.add_argument
    add("--input", action="extend", nargs="+", help="file, folder, glob or fsspec URL; repeatable (default: a sample)")
    add(
        "--format", type=str.lower, choices=FORMATS, metavar="NAME", help=f"{', '.join(FORMATS)} (default: by the file)"
    )
    add("--encoding", default=DEFAULT_ENCODING, help="the text's encoding (default: %(default)s)")
    add(
        "--text_field", type=names, default=("text",), help="field, dotted path, or several with commas (default: text)"
    )
    add("--id_field", default="id", help="(default: id)")
    add("--presplit", action="store_true", help="each non-empty line of a text is one sentence")
    return group


def reading_options(flags: argparse.Namespace) -> ReadOptions:
    extra = {name: getattr(flags, name) for name in ("keep_fields", "events_field", "domain_field") if name in flags}
    return ReadOptions(flags.format, flags.encoding, flags.text_field, flags.id_field, **extra)


def add_model_flags(parser: Parser, default_domain: str | None = "general") -> "argparse._ArgumentGroup":
    group = parser.add_argument_group("finding cues")
    add = group.add_argument
    add("--model", help="crf, weasel, or a model folder or URL (default: crf)")
    default = default_domain or "each record's own"
    add(
        "--domain",
        type=str.lower,
        default=default_domain,
        help=f"general, bio, news, wiki, auto, or your model's (default: {default})",
    )
    add("--types", help="keep only these, with commas: epistemic, doxastic, investigation, condition")
    add("--threshold", type=share, help="keep every cue whose score reaches this (default: the Viterbi path)")
    return group


def add_linking_flags(parser: Parser) -> "argparse._ArgumentGroup":
    group = parser.add_argument_group("linking cues to events")
    add = group.add_argument
    add("--parser", help="any spaCy pipeline, by name or path (default: the shipped one)")
    add("--rules", help="default, paper (its two rules alone), or a TOML file")
    add("--linker", help="a scorer that train_linker wrote (default: the shipped one)")
    return group
