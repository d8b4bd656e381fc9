import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.detectors import DATA, read_rows, score_secrets
from fake_secrets import fill
from memdeck.text.secrets import MASK, find_secrets, mask, mask_commands

SETS = ["secrets.jsonl", "secrets-tuning.jsonl"]


def found(text):
    return [(text[secret.start : secret.end], secret.kind) for secret in find_secrets(text)]


@pytest.mark.parametrize("name", SETS)
def test_labelled_secrets_are_caught_with_few_false_alarms(name):
    score = score_secrets(DATA / name)
    assert score.rate("secrets caught") >= 0.95
    assert score.rate("false alarms") <= 0.02


@pytest.mark.parametrize(
    ("template", "placeholder", "kind"),
    [
        ("拉私有仓库用这个%s就行", "{github}", "key"),
        ("export OPENAI_API_KEY=%s", "{openai}", "key"),
        ("git clone https://bot:%s@git.example/a.git", "{github}", "key"),
        ("rtsp://admin:%s@cam/", "{password}", "url"),
        ("keystore 的密码是 %s", "{password}", "password"),
        ("The password is %s.", "{password}", "password"),
        ("mysql -u report -p%s sales", "{password}", "password"),
        ("https://geo.example/?api_key=%s&lang=en", "{hex32}", "password"),
        ("filler line\n" * 200 + "password: %s\nmore", "{password}", "password"),
    ],
    ids=lambda value: value[-30:],
)
def test_the_span_is_the_value_alone(template, placeholder, kind):
    for seed in range(20):
        value = fill(placeholder, seed)
        assert found(template % value) == [(value, kind)]


def test_only_a_known_key_format_is_certain():
    text = fill("{aws} and password: {password}", 1)
    assert [secret.certain for secret in find_secrets(text)] == [True, False]


@pytest.mark.parametrize("closed", [True, False])
def test_a_private_key_is_masked_whole(closed):
    label = "RSA PRIVATE" + " KEY-----"
    body = "\n".join(fill("{b64_40}", seed) for seed in range(30))
    key = f"-----BEGIN {label}\n{body}" + (f"\nAb==\n-----END {label}" if closed else "")
    assert mask(f"before\n{key}\n- after") == "before\n••••••\n- after"


@pytest.mark.parametrize(
    "text",
    [
        'Rotate the password <!-- atomcode-memory:v1 {"id":"m-{uuid}","topic":"api key",'
        '"created_at":"2026-01-02T03:04:05.678Z","status":"active"} -->',
        "The login bug is tracked in acme/web#1234",
        "The password form broke in commit {sha40}",
        "OPENAI_API_KEY=sk-" + "x" * 40,
        "export ANTHROPIC_API_KEY=sk-ant-api03-...",
        "For the root model, `gpt-5.6*` counts as new",
    ],
)
def test_ids_and_placeholders_raise_no_alarm(text):
    assert found(fill(text, 1)) == []


@pytest.mark.parametrize("name", SETS)
def test_masking_leaves_nothing_of_the_value(name):
    password = fill("{password}", 3)
    for row in read_rows(DATA / name):
        text = fill(row["text"], 3)
        if find_secrets(text):
            assert password not in mask(text)
            assert not find_secrets(mask(text))


PIECES = ["password", "密码是", "token", "=", ": ", " ", "\n", "/", "@", "://", '"', "root", "İ"]
PIECES += ["{password}", "{github}", "{aws}", "{hex32}", "mysql -p", "•"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_findings_are_ordered_and_apart_and_masking_is_final(template):
    text = fill(template, 0)
    edges = [edge for secret in find_secrets(text) for edge in (secret.start, secret.end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)
    assert not find_secrets(mask(text))


COMMANDS = [
    "docker login -u me -p %s registry",
    "redis-cli -h cache -a %s ping",
    "mongosh -u admin -p '%s'",
    "sqlcmd -U sa -P %s",
    "7z a -p%s all.7z",
    "deploy --db-password %s --force",
    "vault login --token=%s",
    "curl -u me:%s localhost",
    "curl -H 'Authorization: Bearer %s' localhost",
    "curl -H 'Cookie: lang=en; sid=%s' localhost",
    "curl -b 'sid=%s' localhost",
    "echo %s | sudo -S apt install jq",
    "echo '%s' | docker login -u me --password-stdin",
    "sudo -S true <<< %s",
]
MIXED = "Zq7" + "x9Kp2LmW4"


@pytest.mark.parametrize("command", COMMANDS)
def test_a_commands_password_is_found_and_even_a_plain_word_is_not_sent(command):
    assert found(command % MIXED) == [(MIXED, "password")]
    assert mask_commands(command % "opensesame") == command % MASK


@pytest.mark.parametrize(
    "text",
    [
        "Password:\n%s",
        "数据库密码：\r\n  `%s`\r\n- next",
        "## Admin password\n\n```\n%s\n```",
        "API key:\n- %s",
        "filler line\n" * 42 + "the password is\n%s",
    ],
)
def test_a_value_on_the_line_after_its_label_is_found(text):
    assert found(text % MIXED) == [(MIXED, "password")]


@pytest.mark.parametrize(
    "text",
    [
        "docker login -p $REGISTRY_PASSWORD && mkdir -p build",
        "To login, run ssh -p 2222 deploy@host",
        "mysql -p shop",
        "docker run -p 8080:80 nginx",
        "Set-Cookie: SameSite; Max-Age=3600",
        "Password:\nAsk the team lead",
        "Reset the password\nsrc/auth/reset2.ts",
    ],
)
def test_ordinary_commands_and_labels_are_left_alone(text):
    assert mask_commands(text) == text


@pytest.mark.parametrize(
    "code",
    [
        'password = "%s"',
        "db_password: str = '%s'",
        '{"password": "%s", "port": 1}',
        'cfg["client_secret"] := "%s"',
        'os.getenv("DB_PASSWORD", "%s")',
        'process.env.DB_PASSWORD || "%s"',
        "  POSTGRES_PASSWORD: %s\n  PORT: 1",
        "PASSWORD=${PASSWORD:-%s}",
        "postgres://admin:%s@localhost/shop",
    ],
)
def test_even_a_stock_password_in_code_is_not_sent(code):
    assert mask_commands(code % "admin") == code % MASK


@pytest.mark.parametrize("code", ["password = form.password", 'password = "${DB_PASSWORD}"'])
def test_code_that_only_passes_a_password_on_is_sent_as_it_is(code):
    assert mask_commands(code) == code


@pytest.mark.parametrize(
    ("text", "is_secret"),
    [
        ("The dashboard is logged in as `{}`", False),
        ("Free tier, account {}", False),
        ("The password is {}", True),
        ("Log in with admin / {}", True),
    ],
)
def test_an_address_without_its_host_names_an_account(text, is_secret):
    assert bool(find_secrets(text.format("annlee" + "1984@"))) == is_secret
