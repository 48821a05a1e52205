"""What people leave in a service: puzzles of every kind, a past, approvals, logins and plays."""

import json

import gridpress

PASSWORD = "a pencil and a long evening"
QUESTIONS = (
    ("books",),
    ("readers", "variety", "--month", "2024-03"),
    ("proof", "variety", "--month", "2024-03", "--out", "proof.pdf"),
)
"""Commands whose answers stay the same, whatever the service and the tests do after the stop."""

_PEOPLE = {
    "admin@example.com": ("--role", "admin"),
    "editor@example.com": ("--role", "editor", "--publication", "variety"),
    "viewer@example.com": ("--role", "viewer"),
}


def reserve_every_kind(site):
    """Return the puzzles' records, as the library gives them."""
    made = [
        puzzle.as_dict()
        for each in site.ask("kinds")
        for puzzle in gridpress.generate(each["levels"][0], 1, kind=each["kind"], seed=100)
    ]
    (site.folder / "kinds.jsonl").write_text("\n".join(map(json.dumps, made)))
    (done,) = site.ask("import", "kinds.jsonl", "--stock", "--reserve", "--workers", 1)
    assert done["added"] == len(made), done
    return made


def edit_variety(site):
    """Give it a past and a setter's puzzle, and approve all but its last issue.

    Return the ids of the past puzzle, of the setter's, and of another that stays reserved.
    """
    past, first, second = (each.puzzle for each in gridpress.generate("easy", 3, seed=101))
    (site.folder / "past.csv").write_text(f"date,number,puzzle\n2024-03-01,1203,{past}\n")
    (site.folder / "setter.csv").write_text(
        f"puzzle,author,title\n{first},Harbour Press,First Light\n{second},Harbour Press,Low Tide\n"
    )
    ids = site.ask("import", "past.csv", "--published", "--publication", "variety")[0]["ids"]
    ids += site.ask("import", "setter.csv", "--stock", "--reserve", "--workers", 1)[0]["ids"]
    site.run("proof", "variety", "--month", "2024-03", "--out", "proof.pdf")
    site.run("edition", "set", "variety", "2024-03-04", "--puzzle", ids[1], "--force")
    site.run("edition", "approve", "variety", "--from", "2024-03-04", "--to", "2024-03-06")
    return ids


def add_people(site, web):
    """The viewer has yet to follow the link."""
    for email, options in _PEOPLE.items():
        (user,) = site.ask("user", "add", email, *options)
        if user["role"] != "viewer":
            form = {"code": user["link"].partition("code=")[2], "password": PASSWORD}
            assert web.post("/desk/sign-in", data=form).status_code == 303
            web.cookies.clear()


def play(web):
    """Enough readers for a median. Each has an address, as one is timed only once."""
    (issue,) = web.get("/p/variety/2024-03-05.json").raise_for_status().json()["puzzles"]
    for reader in range(1, 13):
        solve = {"event": "solve", "seconds": 300 + 20 * reader, "grid": issue["solution"]}
        for event in ({"event": "start"}, solve)[: 2 if reader < 12 else 1]:
            web.post(
                "/p/variety/2024-03-05/plays",
                json={"slot": 1} | event,
                headers={"X-Forwarded-For": f"192.0.2.{reader}"},
            ).raise_for_status()
