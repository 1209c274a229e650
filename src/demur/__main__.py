"""Starts the `demur` command."""

import gc
import sys

_FOR_THE_FULL_PARSER = frozenset({"install", "uninstall", "-h", "--help"})


def main() -> None:
    # Imports and batches make many objects that live long; collecting as often as usual only revisits them.
    gc.set_threshold(500_000)
    if sys.argv[1:2] == ["hook"] and _FOR_THE_FULL_PARSER.isdisjoint(sys.argv):
        # An agent waits for this before every tool call, and the parser alone takes longer to load.
        from demur import hook

        status = hook.main(sys.argv[2:])
        gc.freeze()
        sys.exit(status)
    from demur import cli

    cli.main()


if __name__ == "__main__":
    main()
