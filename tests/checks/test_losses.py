"""What history had and the project lacks, and status that history shows to be old."""

import pytest

from commits import commit, fixed, stale
from sandbox import bullets

CART = "def compute_total(cart):\n    return sum(cart)\n\ndef round_cents(price): ...\n"
NO_TOTAL = "def round_cents(price): ...\n"
TREE = """```
shop/
├── api/
│   ├── cart.py    # Prices
│   └── tax.py     # Rates
└── jobs/
    └── mail.py
```
"""


def test_a_lost_name_shows_the_commit_that_took_it_away(box):
    rules = bullets("Price a cart with `compute_total()`, and round with `round_cents()`")
    commit(box, {"CLAUDE.md": rules, "cart.py": CART})
    commit(box, {"cart.py": CART + "# Rates\n"})
    taken = commit(box, {"cart.py": NO_TOTAL}, "Price on the server")
    commit(box, {"cart.py": NO_TOTAL + "# compute_total was here\n", "NEWS.md": "compute_total"})
    (problem,) = stale(box)
    assert problem.matched == ("compute_total",)
    assert taken in problem.message
    assert "Price on the server" in problem.message
    assert not problem.fixes, "the entry says more than that"


@pytest.mark.parametrize(
    ("rules", "before", "after", "corrected"),
    [
        (
            "- Price with `compute_total()`\n",
            {"cart.py": CART},
            {"cart.py": CART.replace("compute_total", "price_cart")},
            "- Price with `price_cart()`\n",
        ),
        (
            "- 端口由SHOP_PORT决定\n",
            {"app.go": 'port := os.Getenv("SHOP_PORT")\n'},
            {"app.go": 'port := os.Getenv("WEB_PORT")\n'},
            "- 端口由WEB_PORT决定\n",
        ),
        (
            "- Read [the principles](README.md#principles) first\n",
            {"README.md": "# Shop\r\n## Principles\r\n"},
            {"README.md": "# Shop\r\n## Design goals\r\n"},
            "- Read [the principles](README.md#design-goals) first\n",
        ),
        (
            "- Check with `pnpm typecheck`\n",
            {"package.json": '{"scripts": {\n"typecheck": "tsc"\n}}'},
            {"package.json": '{"scripts": {\n"check:types": "tsc"\n}}'},
            "- Check with `pnpm check:types`\n",
        ),
        (
            "- We use React 18, Vite 5 and Go 1.22\n",
            {"package.json": '{\n"react": "^18.2.0",\n"vite": "5.0.1"}', "go.mod": "go 1.22\n"},
            {"package.json": '{\n"react": "^19.1.0",\n"vite": "5.4.0"}', "go.mod": "go 1.24.1\n"},
            "- We use React 19, Vite 5 and Go 1.24\n",
        ),
        (
            "- We use Go 1.24\n",
            {"go.mod": "require shop.test/sdk/go v1.9.0\ngo 1.24\n"},
            {"go.mod": "require shop.test/sdk/go v1.9.0\ngo 1.26\n"},
            "- We use Go 1.26\n",
        ),
        (
            "- Types are in `models.py`\n",
            {"shop/models.py": "a"},
            {"shop/models.py": None, "shop/models/cart.py": "b"},
            "- Types are in `shop/models/`\n",
        ),
        (
            "- Lint `server/**/*.py`\n",
            {"server/a/b.py": "a"},
            {"server/a/b.py": None, "backend/a/b.py": "a"},
            "- Lint `backend/**/*.py`\n",
        ),
        (
            "| File | Holds |\n|---|---|\n| STATUS.md | The sprint |\n| `a.py` | All |\n",
            {"STATUS.md": "a", "a.py": ""},
            {"STATUS.md": None},
            "| File | Holds |\n|---|---|\n| `a.py` | All |\n",
        ),
        (
            "- Helpers: `add_tax`, `compute_total()`, `round_cents`\n",
            {"cart.py": CART},
            {"cart.py": NO_TOTAL},
            "- Helpers: `add_tax`, `round_cents`\n",
        ),
        (
            "```sh\njust test\n\n# Release\njust ship\n\njust lint  # Style\n```\n",
            {"justfile": "test:\n  a\nship tag:\n  b\nlint:\n  c\n"},
            {"justfile": "test:\n  a\nlint:\n  c\n"},
            "```sh\njust test\n\njust lint  # Style\n```\n",
        ),
        (
            TREE,
            {"api/cart.py": "a", "api/tax.py": "b", "jobs/mail.py": "c", "tests/tax.py": "d"},
            {"api/tax.py": None, "jobs/mail.py": None},
            "```\nshop/\n└── api/\n    └── cart.py    # Prices\n```\n",
        ),
        (
            TREE,
            {"api/cart.py": "a", "api/tax.py": "b", "jobs/mail.py": "c"},
            {"api/tax.py": None, "api/vat.py": "b"},
            TREE.replace("tax.py", "vat.py"),
        ),
        (
            TREE,
            {"api/cart.py": "a", "api/tax.py": "b", "jobs/mail.py": "c"},
            {"api/tax.py": None, "api/eu/tax.py": "b"},
            TREE.replace("tax.py   ", "eu/tax.py"),
        ),
        (
            TREE,
            {"api/cart.py": "a", "api/tax.py": "b", "jobs/mail.py": "c"},
            {"api/tax.py": None, "tax.py": "b"},
            TREE.replace("├── cart", "└── cart").replace("│   └── tax.py     # Rates\n", ""),
        ),
        (
            "```\napi/\n├── tax.py\n└── eu/\n    └── tax.py\n```\n",
            {"api/tax.py": "b"},
            {"api/tax.py": None, "api/eu/tax.py": "b"},
            "```\napi/\n└── eu/\n    └── tax.py\n```\n",
        ),
    ],
)
def test_a_fix_repoints_or_removes_the_row(box, rules, before, after, corrected):
    commit(box, {"CLAUDE.md": rules, **before})
    assert not stale(box)
    taken = commit(box, after)
    assert all(taken in problem.message for problem in stale(box))
    assert fixed(box) == corrected


def test_a_rule_whose_glob_lost_its_files_is_pointed_to_them(box):
    rule = '---\npaths:\n  - "server/**/*.{py,pyi}"\n  - "*.rs"\n---\n- Keep models free of I/O\n'
    commit(box, {".claude/rules/domain.md": rule, "server/orders/model.py": "a"})
    assert not stale(box)
    commit(box, {"server/orders/model.py": None, "apps/server/orders/model.py": "a"})
    assert fixed(box, ".claude/rules/domain.md") == rule.replace("server/", "apps/server/")


@pytest.mark.parametrize(
    "text",
    [
        "The method is in [`docs/ledger/`](https://example.invalid/tree/main/docs/ledger)",
        "In the upstream repository, see `docs/ledger/intro.md`",
        "**Full path** (preferred): `modules/NOTES.md`",
        "Name a helper for its job, e.g. `compute_total`",
        "Never use `compute_total`",
        "Never use `{{compute_total}}`",
        "Add pages as `fixtures/deep/foo.md`, which `fixtures/deep/page.load` reads",
        "A sample\n\n```py\nprint(compute_total(cart))\n```",
        "Call `useEffect` and `round_cents`, and pass `--dry-run`",
    ],
)
def test_examples_bans_and_other_projects_are_not_stale(box, text):
    files = {"docs/ledger/intro.md": "a", "fixtures/deep/NOTES.md": "b", "cli.sh": "x --dry-run"}
    commit(box, {"CLAUDE.md": bullets(text), "cart.py": CART, **files})
    moved = {"docs/ledger/intro.md": None, "ledger/intro.md": "a"}
    commit(box, {"cart.py": NO_TOTAL, "cli.sh": "dry_run=1", **moved})
    assert not stale(box)


def test_a_note_that_has_the_old_and_the_new_name_is_not_rewritten(box):
    commit(box, {"cart.py": CART})
    commit(box, {"cart.py": CART.replace("compute_total", "price_cart")})
    box.write("CLAUDE.md", bullets("The page called `compute_total`, but the API has `price_cart`"))
    assert not stale(box)
    box.write("CLAUDE.md", bullets("The page calls `compute_total`"))
    assert stale(box)


def test_a_folder_that_is_now_ignored_where_it_lay_stays_in_a_list_of_secrets(box):
    rules = bullets("Keep these out of commits: `.env`, `.answers/`, `.netrc`")
    commit(box, {"CLAUDE.md": rules, "scripts/.answers/a.yaml": "a", "scripts/run.py": "b"})
    commit(box, {"scripts/.answers/a.yaml": None})
    assert stale(box)
    commit(box, {".gitignore": "scripts/.answers/\n"})
    assert not stale(box)


def test_words_about_removal_count_only_if_they_were_written_after_it(box):
    commit(box, {"CLAUDE.md": bullets("`compute_total` skips deleted items"), "cart.py": CART})
    commit(box, {"cart.py": NO_TOTAL})
    assert stale(box)
    commit(box, {"CLAUDE.md": bullets("`compute_total` was deleted")})
    assert not stale(box)


@pytest.mark.parametrize(
    ("code", "is_own"),
    [
        ("export async function priceCart(cart) {", True),
        ("func (s *Shop) priceCart(c Cart) int {", True),
        ("    public static Map<String, Long> priceCart(Cart cart)", True),
        ("pub(crate) fn priceCart<T>(cart: T)", True),
        ("  priceCart(cart) {", True),
        ("  priceCart?: Pricer;", True),
        ("        self.priceCart = pricer", True),
        ("import { priceCart } from 'shop-kit'", False),
        ("from shop_kit import priceCart", False),
        ("    return priceCart(cart)", False),
        ("    priceCart(cart);", False),
        ("const total = kit.priceCart(cart)", False),
        ('  "priceCart",', False),
    ],
)
def test_a_project_can_lose_only_a_name_that_it_declared(box, code, is_own):
    commit(box, {"CLAUDE.md": "- Price with `priceCart`\n", "cart.src": f"{code}\n"})
    commit(box, {"cart.src": "\n"})
    assert len(stale(box)) == is_own


@pytest.mark.parametrize(
    ("later", "is_stale"),
    [
        ("Price a cart\n  with `compute_total`. Round it up afterwards", True),
        ("The server took over from `compute_total`. Round it down", False),
    ],
)
def test_a_clause_that_was_rewritten_after_the_loss_knows_of_it(box, later, is_stale):
    rules = "- Price a cart with `compute_total`. Round it down\n"
    commit(box, {"CLAUDE.md": rules, "cart.py": CART})
    commit(box, {"cart.py": NO_TOTAL})
    commit(box, {"CLAUDE.md": f"- {later}\n"})
    assert len(stale(box)) == is_stale


def test_a_dated_entry_is_a_record(box):
    rules = "- Shipped on 2099-01-10. The cart has `compute_total`\n"
    commit(box, {"CLAUDE.md": rules, "cart.py": CART})
    commit(box, {"cart.py": NO_TOTAL})
    assert not stale(box)


def test_a_file_that_mostly_names_what_was_never_here_is_another_projects(box):
    manifest = '{"scripts": {"test": "jest"}}'
    rules = bullets("npm run test", "npm run lint")
    commit(box, {"CLAUDE.md": rules, "package.json": manifest})
    assert [problem.matched for problem in stale(box)] == [("npm run lint",)]
    commit(box, {"CLAUDE.md": rules + bullets("npm run changeset", "Read `.tasks/prd.txt`")})
    assert not stale(box)


def test_a_folder_that_was_empty_before_is_not_lost(box):
    commit(box, {"CLAUDE.md": "- Drafts go in `docs/specs/`, as `docs/specs/*.md`\n", "docs/a": ""})
    commit(box, {"docs/specs/tax.md": "a"})
    commit(box, {"docs/specs/tax.md": None})
    assert stale(box)
    commit(box, {"docs/specs/cart.md": "b"})
    commit(box, {"docs/specs/cart.md": None})
    assert not stale(box)


def test_a_rule_is_stale_only_when_none_of_its_globs_matches(box):
    rule = '---\npaths:\n  - "unit/**"\n  - "e2e/**"\n---\n- Mock the clock\n'
    commit(box, {".claude/rules/tests.md": rule, "unit/a.py": "a", "e2e/b.py": "b"})
    commit(box, {"unit/a.py": None})
    assert not stale(box)
    commit(box, {"e2e/b.py": None})
    assert len(stale(box)) == 2


def test_a_glob_may_start_with_a_dot_and_a_command_may_make_up_its_file(box):
    rules = "- The alias is for `./src/*`\n\n```sh\npytest src/api/test_tax.py\n```\n"
    commit(box, {"CLAUDE.md": rules, "src/api/a.py": "a", "src/b.py": "b"})
    commit(box, {"src/b.py": None})
    assert not stale(box)


def test_a_name_is_not_renamed_on_the_evidence_of_one_line_among_many(box):
    uses = "print(cart_total)\nsend(cart_total)\n"
    commit(box, {"CLAUDE.md": "- Show `cart_total` last\n", "a.py": f"cart_total = []\n{uses}"})
    commit(box, {"a.py": "emails = []\n"})
    assert stale(box)[0].message.startswith("No longer exists: cart_total.")


def test_a_dead_link_needs_no_history(box):
    rules = "- Guides:\n  - Tax: [tax](docs/tax.md)\n  - Cart: [cart](docs/cart.md)\n"
    commit(box, {"CLAUDE.md": rules, "docs/cart.md": "a"})
    assert fixed(box) == "- Guides:\n  - Cart: [cart](docs/cart.md)\n"


def test_a_short_lived_name_is_found_in_a_history_that_is_only_sampled(box, monkeypatch):
    for step in range(12):
        files = {"cart.py": f"{CART if step == 6 else NO_TOTAL}step = {step}\n"}
        commit(box, files | ({"CLAUDE.md": "- Use `compute_total`\n"} if step == 6 else {}))
    monkeypatch.setattr("memdeck.base.limits.OLD_CODE_BYTES", 250)
    assert [problem.matched for problem in stale(box)] == [("compute_total",)]


def test_too_much_code_is_reported_and_no_name_is_called_lost(box, monkeypatch):
    commit(box, {"CLAUDE.md": "- Use `compute_total`\n", "cart.py": CART})
    commit(box, {"cart.py": NO_TOTAL})
    monkeypatch.setattr("memdeck.base.limits.CODE_BYTES", 10)
    deck = box.deck()
    assert not deck.check()
    assert "The names in entries were not checked" in deck.activity.notices()[0]


@pytest.mark.parametrize(
    ("text", "is_outdated"),
    [
        ("- The move to Postgres was completed on 2024-01-10\n", True),
        (f"- Remove done worktrees{', and more' * 20}, as on 2024-01-10\n", False),
        ("## Current sprint\n\n- Checkout page\n- Refunds\n", True),
        ("## Current status (2099-01-01)\n\n- Checkout page\n", False),
        ("## Current status of a cart\n\n- It is open or paid\n", False),
    ],
)
def test_old_status_in_an_instruction_file_is_outdated(box, text, is_outdated):
    commit(box, {"CLAUDE.md": f"- Run the tests\n\n{text}"})
    box.git("commit", "--amend", "--no-edit", "--date=2024-01-10T12:00")
    deck = box.deck()
    problems = deck.check()
    assert [problem.kind for problem in problems] == ["outdated"] * is_outdated
    if is_outdated:
        deck.commit(deck.plan_fix(problems[0]))
        assert (box.project / "CLAUDE.md").read_text().strip() == "- Run the tests"


RATES = "".join(f"RATE_OF_REGION_{n} = {n} / 100\n" for n in range(12))
HALVES = RATES[: RATES.index("RATE_OF_REGION_6")], RATES[RATES.index("RATE_OF_REGION_6") :]
ROW = "- `api/tax.py`: the rates\n"


@pytest.mark.parametrize(
    ("after", "now"),
    [
        ({"api/vat.py": RATES.replace("_3 =", "_C =") + "x = 1\n", "api/b.py": CART}, "api/vat.py"),
        ({"eu/tax.py": RATES + "x = 1\n", "us/tax.py": CART}, "eu/tax.py"),
        ({"api/tax/tax.py": HALVES[0], "api/tax/south.py": HALVES[1]}, "api/tax/"),
    ],
)
def test_a_file_that_was_renamed_with_edits_keeps_its_row(box, after, now):
    commit(box, {"CLAUDE.md": ROW, "api/tax.py": RATES})
    commit(box, {"api/tax.py": None, **after})
    assert fixed(box) == ROW.replace("api/tax.py", now)


def test_a_package_is_followed_when_it_moves_on(box):
    commit(box, {"CLAUDE.md": ROW, "api/tax.py": RATES})
    commit(box, {"api/tax.py": None, "api/tax/a.py": HALVES[0], "api/tax/b.py": HALVES[1]})
    box.git("mv", "api", "shop")
    commit(box, {})
    assert fixed(box) == ROW.replace("api/tax.py", "shop/tax/")


def test_the_row_of_a_file_that_was_split_is_left_for_a_person(box):
    commit(box, {"CLAUDE.md": ROW, "api/tax.py": RATES})
    commit(box, {"api/tax.py": None, "api/north.py": HALVES[0], "api/south.py": HALVES[1]})
    (problem,) = stale(box)
    assert not problem.fixes


@pytest.mark.parametrize(
    ("rules", "is_stale"),
    [
        ("- Then `npm run deploy`\n", True),
        ("- In this repository, `cd web && npm run deploy`\n", True),
        ("- `cd ../storefront && npm run deploy`\n", False),
        ("- In the `acme/storefront` repo, use `npm run deploy`\n", False),
        ("The site lives in a separate repository.\n\n```sh\nnpm run deploy\n```\n", False),
        ("# Shop\n## 前端（`storefront` 仓库）\n- `npm run deploy`\n", False),
    ],
)
def test_a_script_of_another_repository_is_not_missing(box, rules, is_stale):
    commit(box, {"CLAUDE.md": rules, "web/package.json": '{"scripts": {"test": "jest"}}'})
    assert len(stale(box)) == is_stale


def test_a_recipe_that_gained_an_argument_with_a_default_is_still_there(box):
    commit(box, {"CLAUDE.md": "- Run `just test`\n", "justfile": "test:\n  a\n"})
    commit(box, {"justfile": 'test mode="all":\n  a\n'})
    assert not stale(box)


def test_a_linked_page_is_checked_and_corrected_like_the_file_that_it_left(box):
    page = "docs/agents/layout.md"
    files = {page: ROW, "docs/agents/unlinked.md": ROW, "api/tax.py": RATES}
    commit(box, {"CLAUDE.md": f"Read [the layout]({page}) first.\n", **files})
    commit(box, {"api/tax.py": None, "api/vat.py": RATES})
    (problem,) = stale(box)
    assert [box.deck().entry(entry.id).place for entry in problem.entries] == [f"{page}:1"]
    assert fixed(box, page) == ROW.replace("tax", "vat")
    box.deck().undo()
    assert (box.project / page).read_text() == ROW


def test_a_missing_row_among_many_that_exist_needs_no_history(box):
    files = {f"api/{name}.py": "" for name in "abcde"}
    rows = "".join(f"- `{name}.py`: part {name}\n" for name in "abcde")
    commit(
        box, {"CLAUDE.md": f"# Parts\n{rows}- `refund.py`: refunds\n# Plans\n- `gift.py`: gifts\n"}
    )
    commit(box, files)
    assert [problem.matched for problem in stale(box)] == [("refund.py",)]


@pytest.mark.parametrize(
    ("rules", "before", "after"),
    [
        ("- Users put it in `.shop/rates.yaml`", {".shop/rates.yaml": "a"}, {}),
        ("```\n~/.shop/\n└── jobs/\n    └── mail.py\n```", {"jobs/mail.py": "a"}, {}),
        ("- Telegram sends `chat_id`", {"examples/bot.py": "chat_id = 1"}, {}),
        ("- Call `find_package(<PackageName>)`", {"ui.elm": "type PackageName = a"}, {}),
        ("- We wait to make auto-close work", {"a.txt": ""}, {"Makefile": "test:\n"}),
    ],
)
def test_what_only_shares_its_name_with_a_lost_file_is_not_stale(box, rules, before, after):
    commit(box, {"CLAUDE.md": f"{rules}\n", "app.py": 'open(".shop/rates.yaml")', **before})
    commit(box, dict.fromkeys(before) | after)
    assert not stale(box)


@pytest.mark.parametrize("is_written_first", [True, False])
def test_a_bare_folder_that_was_named_before_it_was_made_is_another(box, is_written_first):
    steps = [{"CLAUDE.md": "- Look for a `bin/` folder in a package\n"}, {"bin/run.sh": "a"}]
    for files in steps if is_written_first else reversed(steps):
        commit(box, files)
    commit(box, {"bin/run.sh": None})
    assert bool(stale(box)) is not is_written_first


def test_a_file_is_lost_though_a_script_still_names_it(box):
    setup = {"setup.sh": "pip install -r requirements.txt", "requirements.txt": "click"}
    commit(box, {"CLAUDE.md": "- Pins are in `requirements.txt`\n", **setup})
    commit(box, {"requirements.txt": None})
    assert stale(box)


def test_notes_that_git_now_ignores_are_not_lost(box):
    rules = bullets("Update `next_steps.md`", "Read `local/digest_*.md`")
    notes = {"local/next_steps.md": "a", "local/digest_1.md": "b"}
    commit(box, {"CLAUDE.md": rules, **notes})
    commit(box, dict.fromkeys(notes))
    assert stale(box)
    commit(box, {".gitignore": "local/\n"})
    assert not stale(box)


@pytest.mark.parametrize("together", [False, True])
def test_a_heading_goes_with_the_last_of_its_dead_rows(box, together):
    start = "# Shop\n\n"
    emptied = "## Taxes\n- [Rates](docs/rates.md)\n- [Zones](docs/zones.md)\n\n"
    marked = "## Mail\n<!-- generated -->\n"
    kept = "\n## Carts\n- Keep prices in cents\n"
    pages = [f"docs/{name}.md" for name in ("rates", "zones", "mail", "carts")]
    rules = f"{start}{emptied}{marked}- [Mail](docs/mail.md)\n{kept}- [Carts](docs/carts.md)\n"
    commit(box, {"CLAUDE.md": rules, **{page: page for page in pages}})
    commit(box, dict.fromkeys(pages))
    (problem,) = stale(box)
    box.run("check", "--fix", "stale" if together else problem.id, "--yes")
    assert (box.project / "CLAUDE.md").read_text() == start + marked + kept
