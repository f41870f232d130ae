"""The `rima` command. Each subcommand is a module with `register(app)`."""

import atexit
import gc
import io
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Annotated

import rima
from rima._optional import needed_for
from rima.cli.failures import TRACEBACK_OPTION, print_error, shows_tracebacks

if TYPE_CHECKING:
    import typer

COMMANDS = (
    "demo",
    "glottis",
    "image",
    "tune",
    "measure",
    "score",
    "info",
)


def build_app(commands: Sequence[str] = COMMANDS) -> "typer.Typer":
    """The command line with these subcommands."""
    with needed_for("the rima command"):
        import typer

    # Plain help and errors: they can be searched and piped, and they appear in a third of the time.
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    def show_version(asked: bool) -> None:
        if asked:
            print(f"rima {rima.__version__}")
            raise typer.Exit

    version_option = typer.Option(
        "--version", callback=show_version, is_eager=True, help="Show the version and exit."
    )
    traceback_option = typer.Option(TRACEBACK_OPTION, help="Show where in the code an error arose.")

    @app.callback()
    def options(
        version: Annotated[bool, version_option] = False,
        traceback: Annotated[bool, traceback_option] = False,
    ) -> None:
        """Find the glottis in high-speed video, measure the voice, and segment still images.

        rima is a research tool, not a diagnostic device.
        """

    for name in commands:
        import_module(f"rima.cli.{name}").register(app)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command and exit. A failure ends in one line on stderr and the status 1."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    atexit.register(gc.freeze)  # Collecting garbage on the way out costs tens of milliseconds.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name must not stop a study.
    # Pillow warns of a large picture just before rima's own limits judge it.
    warnings.filterwarnings("ignore", message="Image size .* exceeds limit")
    # It is taken before the parser runs, since the fault may lie in loading that.
    shows_tracebacks.set(TRACEBACK_OPTION in arguments)
    arguments = [word for word in arguments if word != TRACEBACK_OPTION]
    named = [name for name in arguments[:1] if name in COMMANDS]
    try:
        build_app(named or COMMANDS)(arguments, prog_name="rima")
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in Rust is no Exception.
        print_error(error)
        sys.exit(1)
