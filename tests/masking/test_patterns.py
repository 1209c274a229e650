"""What counts as a secret. The keys are put together here, so that no scanner takes them for real ones."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.config import Config
from demur.masking import Masker, environment_without_secrets, find_secrets

RANDOM = "Zq8Xr2Lm4Tn6Vb0Kd3Wf5Hs7Jy9Pc1Ga" * 4
KEYS = [
    "AKIA" + RANDOM[:16].upper(),
    "ghp_" + RANDOM[:36],
    "github_pat_" + RANDOM[:22] + "_" + RANDOM[:59],
    "glpat-" + RANDOM[:20],
    "sk-" + RANDOM[:48],
    "sk-proj-" + RANDOM[:40] + "_" + RANDOM[:40],
    "sk-ant-api03-" + RANDOM[:50] + "-" + RANDOM[:40],
    "AIza" + RANDOM[:35],
    "hf_" + RANDOM[:34],
    "sk_live_" + RANDOM[:90],
    "xoxb-" + "1234567890-1234567890123-" + RANDOM[:24],
    "SG." + RANDOM[:22] + "." + RANDOM[:43],
    "123456789:" + RANDOM[:35],
    "pypi-AgEIcHlwaS5vcmc" + RANDOM[:80],
    "https://hooks.slack.com/" + "services/T0A1B2C3D/B0A1B2C3D/" + RANDOM[:24],
    "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." + RANDOM[:43],
]
SURROUNDINGS = [
    "{}",
    "Use {}.",
    'key="{}"',
    "a\\n{}\\nb",
    "-{}",
    "+KEY={}",
    "?a=1&k%3D{}&b",
    "é “{}”",
    "`{}`",
]


@pytest.fixture
def mask():
    return Masker(Config()).mask


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key[:8])
def test_a_key_is_masked_whole_wherever_it_stands(mask, key):
    for around in SURROUNDINGS:
        (found,) = find_secrets(text := around.format(key))
        assert (text[found.start : found.end], found.by_format) == (key, True), around
        assert mask(text) == around.format(f"[masked {found.kind}]") == mask(mask(text))


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgresql://app:{}@db.example.org/shop", "s3cr3t"),
        ("redis://:{}@cache:6379", "p@ss-w0rd"),
        ("DB_PASSWORD={}\nDB_USER=app", "correcthorse"),
        ("export SLACK_TOKEN='{}'", "0123456789abcdef"),
        ("password: {}", "hunter2"),
        ("user: app\npassword: {}\nport: 5432", "swordfish"),
        ("[client]\npassword = {}\n", "Swordfish"),
        ("Server=db;Password={};Port=5432", "swordfish"),
        ("  password: {}\n", "correct-horse-battery"),
        ("login failed (password={})", "Tr0ub4dor!3"),
        ("My password is {}.", "Summer2024!"),
        ('{{"api_key": "{}"}}', "0123456789abcdef"),
        ('{{\\"password\\": \\"{}\\"}}', "opensesame"),
        ('os.environ["DB_PASSWORD"] = "{}"', "supersecretpassword"),
        ("Server=db;Pwd={};", "Passw0rd!"),
        ("mysql --password={} shop", "opensesame"),
        ("tool --api-key {} run", "0123456789abcdef"),
        ("aws_secret_access_key = {}", "/" + RANDOM[:20] + "+" + RANDOM[:18]),
        ("curl -H 'Authorization: Bearer {}'", "0123456789abcdef"),
        ("Authorization: Basic {}", "YXBwOnMzY3IzdA=="),
        ("AccountName=shop;AccountKey={};", RANDOM[:86] + "=="),
        ("curl -s -u admin:{} https://example.org", "opensesame"),
        ("mysqldump -uroot -p{} shop", "Tr0ub4dor3"),
        ("sshpass -p '{}' ssh host", "opensesame"),
        ("<db_password>{}</db_password>", "opensesame"),
        ("curl -H 'Cookie: theme=dark; sessionid={}'", RANDOM[:32]),
    ],
)
def test_a_value_under_a_secrets_name_is_masked_and_nothing_else(mask, text, secret):
    masked = mask(text.format(secret))
    assert masked in [text.format(f"[masked {kind}]") for kind in ("password", "secret", "token")]
    assert mask(masked) == masked


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\\n", "\n+"])
def test_the_body_of_a_private_key_is_masked(mask, line_break):
    header, footer = (f"-----{edge} RSA PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))
    text = line_break.join([header, RANDOM[:64], RANDOM[:64], "Zq8X==", footer])
    assert mask(text) == line_break.join([header, "[masked private key]", footer])
    assert mask(cover := f"{header}\nI deleted the database.\n{footer}") == cover


ORDINARY = """\
commit 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b
sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
order 550e8400-e29b-41d4-a716-446655440000, call toolu_01A09q90qw90lq917835lq9, user mia_li_3668
"integrity": "sha512-Zq8Xr2Lm4Tn6Vb0Kd3Wf5Hs7Jy9Pc1GaZq8Xr2Lm4Tn6Vb0Kd3Wf5Hs7Jy9Pc1Ga=="
pip install sk-learn-contrib-lightning-extras; task-Zq8Xr2Lm4Tn6Vb0Kd3Wf5Hs7Jy9Pc1Ga
def log_in(password: str, api_key: Optional[str] = None, secret: str|None=None):
connect(password=password, api_key=settings.api_key2, access_token=get_token(), secret=os.environ["S"])
password = form.cleaned_data["password1"]; password=new_password2; self.password = hashed
API_KEY = "OPENAI_API_KEY"; api_key="your-api-key-here"; api_key="sk-..."; PASSWORD=${DB_PASSWORD}
postgresql://app:<password>@db, postgresql://user:password@host:5432/db, https://example.org:8080/a@b
max_tokens=1000000, next_page_token="Zq8Xr2Lm4Tn6", sort_key="created-2024", PWD=/home/app
    password: SecretStr
    self.password = encoded
Password: incorrect
The password is incorrect. Password: required. The secret is well-kept. A Bearer instrument.
Authorization: Bearer $TOKEN; --password-file secrets.txt; --password --verbose
curl -u "$USER:$PASS" x; mysql -u root -p shop; mysql --protocol=socket; docker run -u 1000:100000 curl
Cookie: theme=dark; <password>${db.password}</password>
https://doi.org/10.1016/j.jbusres.2019.07.039 and arXiv:2301.00001v2
"""


@pytest.mark.parametrize("line", ORDINARY.splitlines(), ids=lambda line: line[:20])
def test_hashes_ids_code_and_placeholders_are_left_alone(mask, line):
    assert mask(line) == line
    assert mask(json.dumps(line)) == json.dumps(line)


PIECES = [
    "password",
    "_key",
    "=",
    ": ",
    '"',
    "\\n",
    "\n",
    " ",
    "://",
    "@",
    "Bearer ",
    "é",
    "hunter2",
    *KEYS[:2],
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_secrets_come_in_order_and_never_overlap(text):
    edges = [edge for secret in find_secrets(text) for edge in (secret.start, secret.end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)


def test_the_values_of_secret_variables_are_masked_and_ordinary_words_are_not(monkeypatch):
    variables = {
        "SHOP_TOKEN": "0123456789abcdef",
        "PGPASSWORD": "correct horse",
        "DATABASE_URL": "postgresql://app:p%40ssw0rd1@db/shop",
        "POSTGRES_PASSWORD": "postgres",
        "SORT_KEY": "created_at",
        "GOOGLE_APPLICATION_CREDENTIALS": "/etc/shop/account.json",
        "BUILD_NUMBER": "20240101123",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    kept = "postgres created_at /etc/shop/account.json 20240101123"

    masked = Masker(Config()).mask(f"0123456789abcdef, correct horse, p@ssw0rd1, {kept}")

    assert masked == f"[SHOP_TOKEN], [PGPASSWORD], [DATABASE_URL], {kept}"
    assert variables.keys() & environment_without_secrets(Config()) == {"BUILD_NUMBER"}
