"""Shift studies: the orders, the dispatcher, and what the reports say of them."""

import json

import pytest

from kachaka_isaac_sim.errors import InputError
from kachaka_isaac_sim.testing.scenarios.loading import load_scenario
from kachaka_isaac_sim.testing.study.shift import Shift
from tests.process import assert_refused, run
from tests.testing.scenarios.files import result_of, write

STREAM = "workload: {hours: %s, orders: [{shelves: [%s], to: [%s], per_hour: %s, dwell: 5}]}"
LISTED = "workload: {orders: orders.csv%s}\n"


def orders_in(folder, text):
    (folder / "orders.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return load_scenario(write(folder, LISTED % "")).workload.orders(0)


def test_orders_come_at_the_given_rate_and_depend_on_the_seed_alone(tmp_path):
    path = write(tmp_path, "world: office\n" + STREAM % (100, "S01, S02", "L01, Coffee bar", 12))
    one, three = (load_scenario(path, size).workload for size in (1, 3))
    assert one.orders(7) == three.orders(7) != one.orders(8)
    assert len(one.orders(7)) == pytest.approx(1200, abs=110)  # three deviations
    assert {order.to for order in one.orders(7)} == {"L01", "L04"}


@pytest.mark.parametrize(
    "text",
    [
        "time,shelf,to,dwell\n0,S01,L01,30\n90,S01,L01,\n",
        "\ufeffMay\r\n\r\nTo;Time;Shelf;Dwell (s)\r\nL01;8:00;S01;30\r\nL01;8:01:30;S01;0",
        "time,shelf,to,dwell,by\n2027/4/1 23:59,S01,Kitchen,30,A\n2027-04-02T00:00:30,S01,L01,,B",
    ],
)
def test_a_file_of_orders_is_read_as_people_save_it(tmp_path, text):
    assert orders_in(tmp_path, text) == [(0, "S01", "L01", 30), (90, "S01", "L01", 0)]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("0,S09,L01", "line 2: there is no shelf 'S09'; the shelves are S01"),
        ("01/02/2027 8:00,S01,L01", "line 2: .* a date with its year first"),
        ("0,S01,L01\n8:00,S01,L01", "line 3: the time is a time of day"),
        ("23:00,S01,L01\n1:00,S01,L01", "line 3: .* write the dates too"),
        ("0,S01,L01\n1e6,S01,L01", "the limit is 168"),
        ("46478.33333,S01,L01", "a spreadsheet's date"),
        ("", "no orders"),
    ],
)
def test_a_doubtful_file_of_orders_is_refused_with_its_line(tmp_path, rows, words):
    with pytest.raises(InputError, match=words):
        orders_in(tmp_path, f"time,shelf,to\n{rows}\n")


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ((1, "S09", "L01", 1), "there is no shelf 'S09'"),
        ((1, "S01", "Attic", 1), "there is no place 'Attic'"),
        ((1, "S01", "L01", -1), "per_hour"),
        ((169, "S01", "L01", 1), "168"),
        ((100, "S01", "L01", 3000), "the limit is 100000"),
    ],
)
def test_a_bad_workload_is_refused_before_anything_runs(tmp_path, values, words):
    with pytest.raises(InputError, match=words):
        load_scenario(write(tmp_path, STREAM % values))


def test_a_fleet_past_the_limit_is_refused(tmp_path):
    path = write(tmp_path, STREAM % (1, "S01", "L01", 1))
    assert_refused(run("scenario", path, "--robots", "1,201", cwd=tmp_path), "from 1 to 200")


def test_the_waits_of_rare_orders_are_those_of_single_deliveries(tmp_path, simulate):
    sim, timed = simulate(), []
    assert sim.do("return_home") is None
    for _ in range(2):
        started = sim.time
        assert sim.do("move_shelf", "S01", "L01", every=0.1) is None
        timed.append(sim.time - started)
        assert (sim.do("return_shelf"), sim.do("return_home")) == (None, None)
    (tmp_path / "orders.csv").write_text("time,shelf,to\n60,S01,L01\n240,S01,L01")
    result = result_of(tmp_path, LISTED % ", hours: 0.1")
    assert result.shift.waits == pytest.approx(timed, abs=0.5)
    assert 0.2 < result.robots[0].utilisation < 0.4


def test_a_backlog_fails_a_run_only_where_an_expectation_says_so(tmp_path):
    busy = STREAM % (0.02, "S01", "L01", 600)
    result = result_of(tmp_path, busy)
    assert (result.status, result.shift.backlog > 5) == ("passed", True)
    strict = result_of(tmp_path, busy + "\nexpect: {max_backlog: 2}")
    assert "were not delivered; at most 2 expected" in strict.problems[0]


def test_a_robot_with_a_low_battery_charges_before_it_takes_an_order(tmp_path):
    (tmp_path / "orders.csv").write_text("time,shelf,to\n0,S01,L01")
    low = "settings: {battery.initial_level: 20}\n"
    shift = result_of(tmp_path, low + LISTED % ", hours: 2").shift
    (day,) = shift.days
    (began,) = (time for time, activity in day.changes if activity == "delivering")
    assert day.battery[int(began / shift.seconds * len(day.battery))] == pytest.approx(80, abs=1)
    assert len(shift.waits) == 1


def test_an_order_that_is_still_open_counts_against_the_target_once_it_is_late():
    def meets(ages):
        return Shift(3600, None, [50.0] * 10, ages, 0, [], {}).meets(100)

    assert (meets([99]), meets([101])) == (True, False)


@pytest.mark.slow
def test_the_report_names_the_smallest_fleet_that_meets_the_target(tmp_path):
    (tmp_path / "orders.csv").write_text("time,shelf,to,dwell\n0,S01,L05,200\n0,S02,L06,200")
    path = write(tmp_path, "world: office\n" + LISTED % ", hours: 0.15")
    done = run("scenario", path, "--robots", "1,2,3", "--target-wait", "150", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    runs = json.loads((tmp_path / "kachaka-results" / "results.json").read_text())["runs"]
    assert [len(each["robots"]) for each in runs] == [1, 2, 3]
    assert [each["workload"]["delivered"] for each in runs] == [2, 2, 2]
    assert runs[0]["workload"]["wait_p95"] > 200 > runs[1]["workload"]["wait_p95"]
    for text in (done.stdout, (tmp_path / "kachaka-results" / "report.html").read_text()):
        assert "2 robots" in text
