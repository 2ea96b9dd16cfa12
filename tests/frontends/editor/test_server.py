import contextlib
import http.client
import json
from urllib.parse import urlsplit

import pytest

from kachaka_isaac_sim.config.loading import shipped_path
from kachaka_isaac_sim.errors import InputError
from tests.frontends.origins import FOREIGN, OWN, status_of
from tests.plans import sketch
from tests.sites import write_ros_map

JSON = {"Content-Type": "application/json"}


class Page:
    """Asks as the page does."""

    def __init__(self, address):
        self.address = address
        self.opened = self.ask("/layout")[1][0]
        self.values, self.revision = self.opened["values"], self.opened["revision"]

    def ask(self, path, body=None):
        with contextlib.closing(http.client.HTTPConnection(urlsplit(self.address).netloc)) as link:
            link.request("POST" if body else "GET", path, body and json.dumps(body), JSON)
            with link.getresponse() as response:
                return response.status, [json.loads(line) for line in response]

    def post(self, path, /, **more):
        return self.ask(path, {"values": self.values, "revision": self.revision} | more)

    def save(self):
        status, (reply,) = self.post("/save")
        self.revision = reply.get("revision", self.revision)
        return status, reply

    def problems(self, **more):
        """Alone and towing, by each place's id."""
        places = (each["place"] for each in self.post("/review", **more)[1] if "place" in each)
        return {
            each["id"]: [each[way] and each[way]["problem"] for way in ("alone", "towing")]
            for each in places
        }


def test_other_sites_are_refused_and_a_tunnel_is_not(edit, ward):
    page, before = Page(edit(ward)), ward.read_text()
    body = json.dumps({"values": {"version": 1}, "revision": page.revision})
    for headers in FOREIGN:
        for path in ("/", "/layout"):
            assert status_of(page.address, path, headers) == 403, headers
        assert status_of(page.address, "/save", headers | JSON, body) == 403, headers
    assert status_of(page.address, "/save", {"Content-Type": "text/plain"}, body) == 400
    assert ward.read_text() == before
    assert [status_of(page.address, "/", headers) for headers in OWN] == [200] * len(OWN)


def test_each_save_keeps_the_comments_and_the_file_before_it(edit, ward):
    page, first = Page(edit(ward)), ward.read_text()
    ward.chmod(0o640)
    assert page.save()[1]["backup"] is None
    for number, name in enumerate(("Sink", "Desk"), 1):
        before, page.values["locations"][0]["name"] = ward.read_text(), name
        assert page.save()[1]["backup"] == f"ward.yaml.backups/{number}.yaml"
        assert (ward.parent / f"ward.yaml.backups/{number}.yaml").read_text() == before
    assert ward.read_text() == first.replace("Bed", "Desk")
    assert ward.stat().st_mode & 0o777 == 0o640
    assert Page(page.address).values == page.values


def test_a_file_that_changed_on_disk_is_left_alone(edit, ward):
    page = Page(edit(ward))
    ward.write_text(theirs := f"{ward.read_text()}name: theirs\n")
    page.values["name"] = "mine"
    assert page.save() == (409, {"error": "ward.yaml has changed on disk since it was opened"})
    assert ward.read_text() == theirs
    assert page.post("/text")[1][0]["text"] == theirs.replace("theirs", "mine")


def test_a_save_that_cannot_make_its_backup_changes_nothing(edit, ward):
    page, before = Page(edit(ward)), ward.read_text()
    ward.with_name("ward.yaml.backups").write_text("in the way")
    page.values["name"] = "new"
    assert page.save()[0] == 400
    assert ward.read_text() == before
    assert {each.name for each in ward.parent.iterdir()} == {"ward.yaml", "ward.yaml.backups"}


def test_the_page_cannot_name_another_file(edit, ward):
    sketch().save(ward.with_name("private.png"))
    page = Page(edit(ward))
    assert page.ask("/plan?image=private.png")[0] == 400
    assert page.ask("/../server.py")[0] == 404
    assert page.post("/save", path="other.yaml")[0] == 400
    page.values["map"] = "other.yaml"
    assert "nor the command line names other.yaml" in page.post("/review")[1][0]["error"]


def test_a_new_layout_is_traced_from_its_plan_and_exists_once_saved(edit, tmp_path):
    sketch().save(tmp_path / "plan.png")
    page = Page(edit(path := tmp_path / "new.yaml", tmp_path / "plan.png"))
    page.values |= page.ask("/trace", {"image": page.opened["newPlan"], "scale": 0.05})[1][0]
    assert not path.exists()
    assert page.save()[0] == 200
    assert "walls:\n  - [[0, 0], [0, 5], [8, 5], [8, 0], [0, 0]]\n" in path.read_text()


def test_a_ros_map_is_shown_under_a_layout_and_is_not_itself_edited(edit, tmp_path):
    with pytest.raises(InputError, match="it is a ROS map"):
        edit(write_ros_map(tmp_path))
    (tmp_path / "site.yaml").write_text("version: 1\nmap: map.yaml\n")
    (shown,) = Page(edit(tmp_path / "site.yaml")).opened["maps"]
    assert shown["extent"] == pytest.approx([-0.5, -0.5, 6.5, 4.5])


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("plan.png", "", "a picture goes after --plan"),
        ("notes.yaml", "steps: []", "it is not a layout"),
        ("a.yaml", "version: 1\nwalls: [", "line 2: not valid YAML"),
        ("a.yaml", "version: 1\nwall_height: .nan", "it holds a date, .nan"),
    ],
)
def test_what_is_no_layout_is_refused_at_the_start(edit, tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=words):
        edit(tmp_path / name)


def test_a_complaint_comes_with_the_place_of_its_entry(edit):
    page = Page(edit(shipped_path("layouts/two_floors.yaml")))
    page.values["levels"][1]["locations"][1]["at"] = [5, 3]
    complaint = page.post("/review")[1][0]["complaint"]
    assert complaint["place"] == ["levels", 1, "locations", 1]
    assert complaint["problem"] == "room_202 is in a wall"


def test_it_tells_what_cannot_be_reached_and_why(edit, ward):
    page = Page(edit(ward))
    assert page.problems() == {"S01": ["", None], "L01": ["", ""], "home": ["", None]}
    page.values["doors"][0]["between"] = [[4, 2.3], [4, 2.72]]
    alone, towing = page.problems()["L01"]
    assert alone == ""
    assert towing.startswith("the way is too narrow for the shelf at (")
    page.values["zones"] = [{"type": "no_entry", "outline": [[5, 2], [7, 2], [7, 3], [5, 3]]}]
    assert page.problems()["L01"] == ["the goal at (6.00, 2.50) is in a no-entry zone"] * 2


def test_each_level_is_judged_by_its_own_map(edit):
    page = Page(edit(shipped_path("layouts/two_floors.yaml")))
    del page.values["levels"][1]["doors"][0]
    problems = page.problems(level=1)
    assert problems["room_202"] == ["", ""]
    assert problems["room_201"] == ["the map has no opening that leads to (3.00, 1.50)"] * 2
