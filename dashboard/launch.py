"""The `evenhand` command: a subcommand, or else the dashboard."""

import argparse
import ipaddress
import sys
from collections.abc import Sequence
from pathlib import Path

from fairness_core import InputError, __version__
from fairness_core.catalogue import commands
from fairness_core.cli.main import main as run_command
from fairness_core.cli.parser import Parser
from fairness_core.cli.process import BAD_INPUT, FAILED, quick_imports, run_guarded

APP = Path(__file__).with_name("app.py")


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and not arguments[0].startswith("-"):
        return run_command(arguments)
    return run_guarded("evenhand", lambda: _serve(arguments))


def _serve(arguments: Sequence[str]) -> int:
    parser = _parser(with_commands=any(word.startswith(("-h", "--h")) for word in arguments))
    options = parser.parse_args(arguments)
    # Garbage collection would otherwise pause every visitor while it looks through these libraries.
    with quick_imports():
        import click
        from streamlit.web import cli

        from dashboard.offline import stay_offline
        from dashboard.tutor import room

        list(commands())
    try:
        room.set_up(options.class_log, options.tutor_policy, options.tutor_minority)
    except InputError as error:
        parser.exit(BAD_INPUT, f"evenhand: {error.problem}\n{error.cure}\n")
    stay_offline()
    try:  # Left to itself, Streamlit's command ends with status 1 on Ctrl-C and on a port that is taken.
        cli.main(["run", str(APP), *streamlit_flags(options)], prog_name="evenhand", standalone_mode=False)
    except click.Abort:
        raise KeyboardInterrupt from None
    except click.ClickException as error:
        parser.exit(BAD_INPUT, f"evenhand: {error.format_message()}\n")
    except SystemExit as stop:
        return FAILED if stop.code else 0
    return 0


def streamlit_flags(options: argparse.Namespace) -> list[str]:
    """The address is always given: without one, Streamlit asks an outside service for the machine's."""
    flags = [f"--server.address={options.host}"]
    if options.port is not None:
        flags.append(f"--server.port={options.port}")
    if options.no_browser:
        flags.append("--server.headless=true")
    if not _is_loopback(options.host):
        flags.append("--server.allowedHosts=*")
    return flags


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _parser(*, with_commands: bool) -> argparse.ArgumentParser:
    listing = "\n".join(
        f"  {command.name:<10} {command.purpose}" for command in (commands() if with_commands else ())
    )
    parser = Parser(
        "evenhand",
        usage="evenhand [options]\n       evenhand COMMAND ...",
        description="Without a command, starts the dashboard.",
        epilog=f"commands (each has --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"evenhand {__version__}")
    parser.add_argument("--host", default="127.0.0.1", help="the address to serve on (default: this machine)")
    parser.add_argument("--port", type=int, help="default: 8501, or the next that is free")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    tutor = parser.add_argument_group("the tutor").add_argument
    tutor("--class-log", metavar="FILE", help="record attempts in this SQLite file (default: record nothing)")
    tutor(
        "--tutor-policy",
        action="append",
        metavar="TUTORIAL=P",
        help="the chance of code, discriminatory or math; give it once for each (default: a third each)",
    )
    tutor(
        "--tutor-minority",
        default=0.25,
        metavar="P",
        help="the share given the minority role (default: 0.25)",
    )
    return parser


if __name__ == "__main__":
    sys.exit(main())
