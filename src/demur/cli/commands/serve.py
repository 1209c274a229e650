import json
from typing import Annotated

import typer
from typer import Argument, Option

from demur.cli import options


def register(app: typer.Typer) -> None:
    app.command()(serve)
    app.command()(token)


def serve(
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Listen here; anywhere but loopback needs tokens.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8400,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="The address that people use, such as a proxy's.")
    ] = None,
    author: options.AuthorOption = None,
    consent: options.ConsentOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Serve the review desk and the JSON API."""
    from demur.cli.running import author_name, open_workspace, tell
    from demur.outbound.consent import is_remembered
    from demur.web.access import tokens_in_words
    from demur.web.server import serve
    from demur.web.site import ledger_name

    def announce(address: str) -> None:
        name, tokens = ledger_name(workspace.ledger), workspace.config.tokens
        facts = {"url": address, "ledger": name, "tokens": bool(tokens)}
        plain = (
            f"The review desk is at {address}/ until you press Ctrl+C.\n"
            f"Its ledger is {name}. {tokens_in_words(tokens)}"
        )
        print(json.dumps(facts) if chosen is options.Format.JSON else plain, flush=True)
        if workspace.config.tokens and not address.startswith("https:"):
            tell("Plain HTTP shows tokens to the network. Put a TLS proxy in front, and name it with --url.")

    with open_workspace(config, ledger, consent) as workspace:
        # No request may put a question to this terminal.
        workspace.consent.ask = is_remembered
        serve(workspace, host, port, url, None if workspace.config.tokens else author_name(author), announce)


def token(
    name: Annotated[str, Argument(metavar="NAME", help="The author of this person's decisions.")],
    submit_only: Annotated[
        bool, Option("--submit-only", help="For an agent or a CI job: it can use the API, and not review.")
    ] = False,
    chosen: options.FormatOption = options.Format.TEXT,
) -> None:
    """Make a token for `demur serve`.

    Prints a table to add to the config, with only a hash of the token. The token goes to standard error.
    """
    from demur.cli.running import tell
    from demur.config.server import Role
    from demur.web.access import new_token

    secret, holder = new_token(name, Role.SUBMIT if submit_only else Role.REVIEW)
    settings = holder.model_dump()
    if chosen is options.Format.JSON:
        print(json.dumps(settings | {"token": secret}))
        return
    print("\n[[token]]")
    for setting, value in settings.items():
        print(f"{setting} = {json.dumps(value, ensure_ascii=False)}")
    tell(f"The token for {holder.name}, shown only this once:")
    typer.echo(secret, err=True)
