"""Finds keys and passwords in a text, by their issuer's format or by the name that they are given.

Randomness alone is never enough, since hashes and ids are random too, and a text that changes loses the
votes that were paid for it. Every pattern starts at a word's edge or at a literal, so the time is linear.
"""

import re
import string
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import chain
from typing import NamedTuple

SHORTEST_PASSWORD = 6
SHORTEST_KEY = 20
LONGEST_WORD = 15


class Secret(NamedTuple):
    kind: str
    start: int
    end: int
    by_format: bool
    """Its own shape shows that it is a key. Otherwise only the words around it do."""


def find_secrets(text: str) -> list[Secret]:
    """Gives the secrets of a text in their order. None overlaps another."""
    if len(text) <= SHORTEST_PASSWORD:
        return []
    plain = text.encode("ascii", "replace")  # It keeps every offset, and is quick to search.
    found = [*_private_keys(text), *_issued_keys(text, plain), *_in_addresses(text)]
    lowered = plain.lower()
    found += [*_named_values(text, lowered), *_in_syntax(text, lowered)]
    secrets: list[Secret] = []
    for secret in sorted(found, key=lambda each: (each.start, -each.end)):
        if not secrets or secret.start >= secrets[-1].end:
            secrets.append(secret)
        elif secret.end > secrets[-1].end:
            secrets[-1] = secrets[-1]._replace(end=secret.end)
    return secrets


# Keys that their format gives away.

_LIBRARY_DETECTORS = {
    "aws.AWSKeyDetector": "AWS key",
    "discord.DiscordBotTokenDetector": "Discord token",
    "github_token.GitHubTokenDetector": "GitHub token",
    "gitlab_token.GitLabTokenDetector": "GitLab token",
    "mailchimp.MailchimpDetector": "Mailchimp key",
    "pypi_token.PypiTokenDetector": "PyPI token",
    "sendgrid.SendGridDetector": "SendGrid key",
    "slack.SlackDetector": "Slack token",
    "square_oauth.SquareOAuthDetector": "Square secret",
    "stripe.StripeDetector": "Stripe key",
    "telegram_token.TelegramBotTokenDetector": "Telegram token",
}
"""The detectors of detect-secrets that match a key itself. Its others also match ids and hashes."""

_FURTHER_FORMATS = {
    "Anthropic key": r"sk-ant-[\w-]{20}",  # sk-ant-api03-…
    "API key": r"sk-(?:(?:proj|svcacct|admin|or-v1|lf)-[\w-]{20}|[A-Za-z0-9]{20})",  # OpenAI's, and its like
    "GitHub token": r"github_pat_\w{22}",
    "Google key": r"AIza[\w-]{35}|GOCSPX-[\w-]{24}|ya29\.[\w-]{30}",
    "Groq key": r"gsk_[A-Za-z0-9]{40}",
    "Hugging Face token": r"hf_[A-Za-z0-9]{34}",
    "JSON web token": r"eyJ[\w-]+\.eyJ[\w-]+\.[\w-]{16}",  # header.claims.signature
    "npm token": r"npm_[A-Za-z0-9]{36}",
    "Slack token": r"xox[abeprs]-\d[\w-]{18}",
    "Stripe key": r"(?:[rs]k_(?:live|test)|whsec)_[A-Za-z0-9]{16}",
    "xAI key": r"xai-[A-Za-z0-9]{40}",
}
"""Formats that the library lacks, above all those of model providers. Each runs on to its word's end."""

_WORD_CHARACTERS = f"{string.ascii_letters}{string.digits}_-".encode()
_AS_SHAPES = bytes(ord("w") if byte in _WORD_CHARACTERS else ord(" ") for byte in range(256))
_LONG_WORD = re.compile(b"w" * SHORTEST_KEY + b"w*")
"""Is sought in a text's shape, where a literal finds it many times faster than a class of characters."""
_NOT_OF_THE_WORD = re.compile(
    r"(?: (?<=\\) [nrt] | (?<=%) 3D )? -*", re.VERBOSE
)  # JSON's \n, a URL's =, a diff's -
_LEAD = re.compile(
    r"(?: SG\. | ya29\. | \d{8,10} : | https://hooks\.slack\.com/services/\w+/\w+/ ) \Z", re.VERBOSE
)
"""The short words that some formats put before their long one."""
_HASH_OR_NAME = re.compile(
    rf"""
      [0-9a-f-]+                                        # 3f2a…, or a UUID
    | (?: [A-Za-z]{{0,{LONGEST_WORD}}}+ [_-] )*+ [A-Za-z]{{0,{LONGEST_WORD}}}   # test_reads_every_row
    """,
    re.VERBOSE,
)
_REST_OF_WORD = re.compile(r"[\w-]*", re.ASCII)


def _issued_keys(text: str, plain: bytes) -> Iterator[Secret]:
    for word in _LONG_WORD.finditer(plain.translate(_AS_SHAPES)):
        start = skipped.end() if (skipped := _NOT_OF_THE_WORD.match(text, word.start())) else word.start()
        lead = _LEAD.search(text, max(0, start - 80), start)
        if not lead and _HASH_OR_NAME.fullmatch(text, start, word.end()):
            continue
        formats, kinds = _formats()
        key = (lead and formats.match(text, lead.start())) or formats.match(text, start)
        if key and key.lastgroup and (rest := _REST_OF_WORD.match(text, key.end())):
            yield Secret(kinds[key.lastgroup], key.start(), rest.end(), by_format=True)


@cache
def _formats() -> tuple[re.Pattern[str], dict[str, str]]:
    """Joins all formats in one pattern. The library is slow to load, so it waits for a likely word."""
    formats = list(_FURTHER_FORMATS.items())
    for reference, kind in _LIBRARY_DETECTORS.items():
        module, _, name = reference.partition(".")
        for pattern in getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist:
            source = pattern.pattern.removeprefix("^").removesuffix("$")
            formats.append((kind, f"(?i:{source})" if pattern.flags & re.IGNORECASE else source))
    # A pattern that starts from a name, or has a back-reference, is about the words around a key.
    formats = [(kind, source) for kind, source in formats if not re.search(r"\\\d|\.\{", source)]
    joined = "|".join(f"(?P<format{place}>{source})" for place, (_, source) in enumerate(formats))
    return re.compile(joined, re.ASCII), {f"format{place}": kind for place, (kind, _) in enumerate(formats)}


_LINE_BREAK = r"(?: \s | \\[nr] )++ [+-]? [ ]*+"  # also inside a JSON string, and in a diff
_PRIVATE_KEY = re.compile(
    rf"""
    -----BEGIN [A-Z0-9 ]{{0,20}} PRIVATE[ ]KEY (?:[ ]BLOCK)? -----
    (?: {_LINE_BREAK} [\w-]++ :[ ] [^\r\n\\]{{0,200}}+ )*+      # Proc-Type: 4,ENCRYPTED
    (?: {_LINE_BREAK} )?
    (?P<body> [A-Za-z0-9+/=]{{16,}}+
        (?: {_LINE_BREAK} [A-Za-z0-9+/=]{{16,}}+ )*+
        (?: (?: {_LINE_BREAK} [A-Za-z0-9+/=]++ ){{1,2}} (?= (?: \s | \\[nr] )++ [+-]? -----END ) )? )
    """,
    re.VERBOSE,
)


def _private_keys(text: str) -> Iterator[Secret]:
    """Only what looks like a key's body is taken, so that a header cannot hide other text from a judge."""
    if "PRIVATE KEY" in text:
        for key in _PRIVATE_KEY.finditer(text):
            yield Secret("private key", *key.span("body"), by_format=True)


# Passwords and keys that the words around them give away.

_IN_ADDRESS = re.compile(
    r"""
    :// [^\s:/@?#"'<>]*+ :                              # postgresql://app:
    (?P<password> [^\s/?#"'<>]{1,200} ) @ [\w\[]        # s3cret@db
    """,
    re.VERBOSE,
)

_SECRET_NAME = r"""
    (?: pass (?: word | wd | phrase ) | pwd | _pass
      | secret
      | (?: api | access | account | secret | private | signing | encryption | master ) [_ -]? key
      | (?: api | access | auth | bearer | bot | refresh | session | secret | github ) [_ -]? token )
"""
_BARE_VALUE = r"""[^\s"'`\\,;&<>(){}\[\]|]"""
_AFTER_NAME = re.compile(
    rf"""
    (?: \\?["']\]? )?                                   # the end of "password" or ["password"]
    (?P<sign> [ \t]{{0,20}} (?: => | := | [=:] ) [ \t]{{0,20}} | [ ]is:?[ ] | [ ] )
    (?: \\?(?P<quote>["'`]) (?P<quoted> [^\s"'`\\]{{1,1000}}+ ) \\?(?P=quote)
      | (?P<bare> {_BARE_VALUE}{{1,1000}}+ ) (?! [(\[{{] ) )
    """,
    re.VERBOSE,
)
_WHOLE_NAME = re.compile(
    rf"(?i: {_SECRET_NAME} ) $ | [A-Z]_TOKEN $",  # db_password, apiKey, SLACK_TOKEN
    re.VERBOSE,
)
_NAME_ENDINGS = {
    word: re.compile(word + rb"(?:word|wd|phrase)?\b")
    for word in (b"pass", b"pwd", b"secret", b"key", b"token")
}
_BEARER = re.compile(
    r"""
    (?: Bearer | (?i:authorization) \\?["']? :[ ]? \\?["']? (?: Basic | [Tt]oken | bearer ) ) [ ]
    (?P<token> [\w.~+/=-]{8,}+ )
    """,
    re.VERBOSE,
)
_IN_SYNTAX = {
    b"curl": re.compile(  # curl -u app:s3cr3t
        r"""\bcurl [ ] (?: [^\n|;&]{0,300}? [ ] )?? (?: -u [ ]? | --user [ =] )
        \\?["']? [^\s:"']{0,100}+ : (?P<password> [^\s"'\\;|&`]++ )""",
        re.VERBOSE,
    ),
    b"mysql": re.compile(  # mysqldump -uroot -ps3cr3t
        r"""\bmysql[a-z]{0,10} [ ] (?: [^\n|;&]{0,300}? [ ] )?? -p
        \\?["']? (?P<password> [^\s"'\\;|&`]++ )""",
        re.VERBOSE,
    ),
    b"sshpass": re.compile(r"""\bsshpass -p ?\\?["']?(?P<password>[^\s"'\\;|&`]++)"""),  # sshpass -p s3cr3t
    b"password>": re.compile(r"(?i)password>(?P<password>[^\s<]{1,200}+)</"),  # <password>s3cr3t</password>
}
"""Places where a program takes a password without a `name = value`, by a word that must then occur."""
_COOKIES = re.compile(r"""(?i)\bcookie\\?["']?: ?\\?["']?(?P<pairs>[^\n"'\\]{1,4000}+)""")  # Cookie: a=1; b=2
_SESSION = re.compile(
    r"(?i)(?:sess|sid|auth|token|jwt)[\w.-]{0,30}+=(?P<token>[\w.~+/=%:-]{16,}+)"
)  # sessionid=9f86d081884c7d65
_PLACEHOLDER = re.compile(
    r"""
      [<\[{%] .* | \$ (?: [{(] .* | [A-Za-z_][\w.:]* )   # <key>  {key}  %s  ${KEY}  $KEY
    | .* (?: \*\*\* | \.\.\. | … | (?i:xxxx) ) .*         # sk-...  ****
    | [~.]* (?: / [a-z0-9_.-]+ )+ /? | \w+ :// .*        # a path or an address
    | (?i: string | secret | password | required | optional | redacted | hidden | changeme | undefined )
    """,
    re.VERBOSE,
)
_WORDS = re.compile(r"[A-Za-z]+(?:[_.-]+[A-Za-z]+)*\d?|_\w+")
_NAME_LIKE = re.compile(r"[_.-]|^[a-z]+[A-Z][a-z]+$|^\w{1,9}$")  # api_key  clientSecret  password1
_ABOUT_A_SECRET = re.compile(r"(?i)pass|pwd|secret|key|token|your")
_BASE64 = re.compile(r"[A-Za-z0-9]{22,}==?")  # Its padding is no assignment.
_PLAIN_WORD = re.compile(
    r"""
    (?! (?i: \w* (?: ed | ing ) | (?:in)?correct | invalid | unknown ) \b )   # not a state: expired
    (?! (?i: \w*pass ) )                                                    # nor a name: newpass
    [A-Za-z][a-z]++ (?= [ \t]* (?: [\r\n] | \\[rn] | $ ) | [;&] \w+ = )     # swordfish;Port=
    """,
    re.VERBOSE,
)
_CODE = re.compile(
    r"""
      [*!@+-]* [A-Za-z_]+ [.:?!*]*                      # a word, or a name in a program: self_secret
    | [A-Za-z_]\w* (?: (?: \. | \?\. | :: | - ) [A-Za-z_]\w* | =.* )+ [.:?!]*   # settings.key2  str=None
    """,
    re.VERBOSE,
)


def _in_addresses(text: str) -> Iterator[Secret]:
    if "://" in text:
        for address in _IN_ADDRESS.finditer(text):
            if not _is_placeholder(address["password"]):
                yield Secret("password", *address.span("password"), by_format=False)


def _named_values(text: str, lowered: bytes) -> Iterator[Secret]:
    if b"bearer" in lowered or b"authorization" in lowered:
        for header in _BEARER.finditer(text):
            if not _is_placeholder(header["token"]) and not header["token"].rstrip(".").isalpha():
                yield Secret("token", *header.span("token"), by_format=False)
    endings = (pattern.finditer(lowered) for word, pattern in _NAME_ENDINGS.items() if word in lowered)
    for ending in chain.from_iterable(endings):
        name = text[max(0, ending.start() - 40) : ending.end()]
        given = _AFTER_NAME.match(text, ending.end())
        if given and (kind := secret_kind(name)) and (span := _literal(name, given)):
            yield Secret(kind, *span, by_format=False)


def _in_syntax(text: str, lowered: bytes) -> Iterator[Secret]:
    for word, pattern in _IN_SYNTAX.items():
        for found in pattern.finditer(text) if word in lowered else ():
            if is_secret_value(found["password"]):
                yield Secret("password", *found.span("password"), by_format=False)
    for header in _COOKIES.finditer(text) if b"cookie" in lowered else ():
        for session in _SESSION.finditer(text, *header.span("pairs")):
            yield Secret("token", *session.span("token"), by_format=False)


def secrets_under(name: str, text: str) -> list[Secret]:
    """Gives the secrets of a JSON value. If its key is that of an HTTP header, it is read as that header."""
    if not name.lower().endswith(("authorization", "cookie")):
        return find_secrets(text)
    lead = f"{name}: "
    return [
        secret._replace(start=secret.start - len(lead), end=secret.end - len(lead))
        for secret in find_secrets(lead + text)
        if secret.start >= len(lead)
    ]


def secret_kind(name: str) -> str | None:
    """What a variable, an option or a JSON key of this name holds, if that is a secret."""
    if not (found := _WHOLE_NAME.search(name[-40:])):
        return None
    return "password" if re.search("(?i)pass|pwd", found[0]) else "secret"


def is_secret_value(value: str) -> bool:
    """Says whether the text that stands under a secret's name is a value, and no placeholder or prompt."""
    return len(value) >= SHORTEST_PASSWORD and not re.search(r"\s", value) and not _is_placeholder(value)


def _literal(name: str, given: re.Match[str]) -> tuple[int, int] | None:
    """The span of the value, unless it could as well be code or the next word of a sentence."""
    is_option = re.search(r"--[\w-]+$", name) is not None
    if given["sign"] == " " and not is_option:
        return None
    if given["quoted"]:
        return given.span("quoted") if is_secret_value(given["quoted"]) else None
    value, start = given["bare"].rstrip(".:?"), given.start("bare")
    if not is_secret_value(value) or value.startswith("-"):
        return None
    is_variable = given["sign"] == "=" and re.search(r"\b[A-Z0-9_]+$", name) is not None
    if is_variable or (is_option and given["sign"] == "="):
        is_literal = re.fullmatch(r"[a-z_]+(\.\w+)+", value) is None
    elif _is_plain_password(name, given):
        is_literal = True
    else:
        is_literal = not _CODE.fullmatch(value) or _is_passphrase(value) or bool(_BASE64.fullmatch(value))
    return (start, start + len(value)) if is_literal else None


def _is_plain_password(name: str, given: re.Match[str]) -> bool:
    """A word that ends a setting, as in `password: swordfish`, is no argument, type or sentence."""
    return (
        secret_kind(name) == "password"
        and given["sign"].strip() in (":", "=")
        and _PLAIN_WORD.match(given.string, given.start("bare")) is not None
    )


def _is_passphrase(value: str) -> bool:
    """Hyphens join words in no program's names: correct-horse-battery, s3cr3t-value."""
    return "." not in value and (
        value.count("-") > 1 or ("-" in value and re.search(r"\d", value) is not None)
    )


def _is_placeholder(value: str) -> bool:
    """It stands for a secret, as `${KEY}` and `your_api_key` do, or is the name of one."""
    if _PLACEHOLDER.fullmatch(value):
        return True
    is_a_name = _WORDS.fullmatch(value) and _NAME_LIKE.search(value)
    return bool(is_a_name and _ABOUT_A_SECRET.search(value))
