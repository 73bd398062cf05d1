"""What a visitor does in several tests."""

import re

QUICK = "solver=anneal&solver=climb&seconds=0.01&seed=0&runs=3"


def table_of(prefix):
    rows = (f"{prefix}{i},{i * 37 % 101},{i * 53 % 89},phone-{prefix}" for i in range(14))
    return f"{prefix}.csv", "\n".join(["name,x,y,phone", *rows]).encode()


def with_upload(new_tab, app, prefix, settings=QUICK):
    tab = new_tab(f"{app}/{'study' * ('vary' in settings)}?cities=eil51&{settings}")
    tab.choose("Source of the cities", "Upload")
    tab.upload(*table_of(prefix))
    tab.sees(re.compile(f"{prefix}(.*14 cities|:)"))
    return tab


def share(tab):
    tab.unfold("Share")
    tab.press("Create link")
    return tab.sees("?share=")


def delete(tab):
    tab.press("Delete")
    tab.press("Delete for good")
    tab.sees("Nothing here yet")


def shows_the_leaderboard_of(tab, other):
    tab.until(lambda: tab.rows() == other.rows(), "the other's leaderboard")
