"""What happened on the way, through `Simulator.events` and `Simulator.expect`."""

import pytest

from kachaka_isaac_sim import InputError, Simulator

DELIVERY = {"delivered": "S01", "to": "L01"}
RETURN = {"delivered": "S01", "to": "S01_home"}
AROUND_THE_SHELF = [[1, -2], [2, -2], [2, -1], [1, -1]]


@pytest.fixture(scope="module")
def errand():
    """The shelf is at L01 after about 21 s, where the robot idles for 5 s and then speaks."""
    with Simulator() as sim:
        assert sim.client.move_shelf("S01", "L01").success
        sim.set_realtime(0)
        sim.step(5)
        sim.set_realtime("auto")
        assert sim.client.speak("お茶です").success
        assert sim.client.return_shelf().success
        assert sim.client.undock_shelf().error_code
        assert sim.client.return_home().success
        sim.set_realtime(0)
        sim.step(30)
        yield sim


def test_each_delivery_is_one_event_and_fetching_is_none(errand):
    deliveries = [event for event in errand.events() if event["kind"] == "delivered"]
    assert [(each["subject"], each["location"]) for each in deliveries] == [
        ("S01", "L01"),
        ("S01", "S01_home"),
    ]
    assert deliveries[0]["pose"][:2] == pytest.approx((0.5, 1.2), abs=0.05)


@pytest.mark.parametrize(
    "expect",
    [
        {"happens": DELIVERY | {"by": 40, "robot": 1}},
        {"happens": [RETURN, DELIVERY, {"delivered": "any", "times": 2}]},
        {"in_order": [{"docked": "S01"}, DELIVERY, {"said": "お茶"}, RETURN, {"arrived": "home"}]},
        {"in_order": [{"succeeded": "move_shelf"}, DELIVERY]},
        {"happens": [{"failed": "undock_shelf"}, {"entered": AROUND_THE_SHELF, "times": 2}]},
        {"never": [{"collided": "any"}, {"error": "any"}, {"failed": 19001}]},
        {"never": [DELIVERY | {"times": 2}, DELIVERY | {"after": 40}, RETURN | {"by": 20}]},
        {"never": {"battery_below": 90}, "max_idle": 10, "charging": True},
    ],
)
def test_what_was_so_passes(errand, expect):
    assert errand.expect(**expect) is None


@pytest.mark.parametrize(
    ("expect", "words"),
    [
        ({"happens": DELIVERY | {"by": 5}}, r"Kitchen \(L01\), S01 was delivered to L01 only at"),
        ({"happens": DELIVERY | {"to": "home"}}, "S01 was never delivered to home"),
        ({"happens": DELIVERY | {"times": 2}}, "S01 was never delivered to L01 2 times"),
        ({"in_order": [RETURN, DELIVERY]}, "L01 too early, before S01 was delivered to S01_home"),
        ({"in_order": [DELIVERY, DELIVERY]}, "never delivered to L01 again"),
        ({"never": {"said": "茶"}}, "robot_1 said '茶', which must not happen"),
        ({"never": {"failed": "any"}}, "undock_shelf failed with 14606"),
        ({"never": {"entered": AROUND_THE_SHELF}}, r"at \(1\.0\d, -1\.\d+\).*entered the area"),
        ({"never": {"battery_below": 99.8}}, "fell below 99.8 %"),
        ({"max_idle": 4}, r"Kitchen \(L01\), robot_1 stood idle away from its charger for 5\."),
        ({"shelves": {"S01": "L01"}}, "S01 ended 2.69 m from L01"),
    ],
)
def test_what_was_not_so_is_told_with_its_time_and_place(errand, expect, words):
    with pytest.raises(AssertionError, match=rf"^At \d+\.\d s, with robot_1 .*{words}"):
        errand.expect(**expect)


@pytest.mark.parametrize(
    ("expect", "words"),
    [
        ({"nevr": []}, "nevr: unknown key; did you mean 'never'?"),
        ({"never": {"deliverd": "S01"}}, "did you mean 'delivered'?"),
        ({"never": {"delivered": "S1"}}, r"never\[0\].delivered: the shelves are: S01"),
        ({"never": {"arrived": "Kitchen"}}, "'Kitchen' is none of L01, S01_home"),
        ({"never": {"started": "go_home"}}, "should be any or one of move_shelf"),
        ({"never": {"failed": 1234}}, "should be an error code"),
        ({"never": {"arrived": "L01", "robot": 2}}, "the robots are: 1"),
        ({"happens": {"by": 3}}, "should name an event"),
        ({"happens": {"docked": "S01", "arrived": "L01"}}, "not arrived and docked"),
        ({"happens": {"docked": "S01", "to": "L01"}}, "to goes with delivered only"),
        ({"never": {"entered": [[0, 0], [1, 1], [1, 0], [0, 1]]}}, "in order around an area"),
        ({"exit_status": 0}, "only a scenario"),
    ],
)
def test_an_expectation_that_could_never_be_judged_is_refused(errand, expect, words):
    with pytest.raises(InputError, match=words):
        errand.expect(**expect)


def test_driving_over_a_location_is_no_arrival(simulate):
    sim = simulate(spawn=(0.5, 0.4, 1.5708))
    assert sim.do("move_forward", 1.2) is None
    with pytest.raises(AssertionError, match="never arrived at L01"):
        sim.expect(happens={"arrived": "L01"})


def test_a_collision_is_told_with_what_was_hit(simulate):
    sim = simulate()
    sim.place_box("crate", 0.7, 0)
    sim.do("move_by_velocity_with_muted_sensors", 0.3, 2)
    with pytest.raises(AssertionError, match=r"at \(0\.2\d, 0\.00\).* it collided with crate\.$"):
        sim.expect()


def test_a_delivery_counts_where_the_field_profile_stops(simulate):
    sim = simulate(profile="field")
    assert sim.do("move_shelf", "S01", "L01") is None
    sim.expect(happens=DELIVERY)
    with pytest.raises(AssertionError, match="never delivered"):
        sim.expect(happens=DELIVERY, tolerance=0.03)
