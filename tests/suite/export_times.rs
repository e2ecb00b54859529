//! Times in an export that can be read in more than one way.

use crate::support::Fixture;

fn table(times: &[&str]) -> Fixture {
    let rows = times.iter().zip(1..);
    let rows: String = rows
        .map(|(time, value)| format!("{time},{value}\n"))
        .collect();
    let fixture = Fixture::new();
    fixture.write("t.csv", format!("time,cpu\n{rows}"));
    fixture
}

#[track_caller]
fn assert_starts(times: &[&str], flags: &str, start: &str) {
    let shown = table(times).json(&format!("trace show t.csv {flags}"));
    assert_eq!(shown["series"][0]["first_time"], start);
}

/// Each row's value and its time of day in UTC, on the night that Berlin's clocks go back.
fn in_utc(clock: &[&str]) -> String {
    let times: Vec<_> = clock
        .iter()
        .map(|time| format!("2025-10-26 {time}"))
        .collect();
    let times: Vec<_> = times.iter().map(String::as_str).collect();
    let converted = table(&times).run("trace convert t.csv --timezone Europe/Berlin");
    let rows = converted.stdout.lines().skip(1);
    let rows: Vec<_> = rows
        .map(|row| format!("{}={}", &row[11..16], &row[21..]))
        .collect();
    rows.join(" ")
}

#[test]
fn the_repeated_hour_follows_the_order_of_the_rows() {
    assert_eq!(
        in_utc(&["01:30", "02:00", "02:30", "02:00", "02:30", "03:00"]),
        "23:30=1 00:00=2 00:30=3 01:00=4 01:30=5 02:00=6"
    );
    assert_eq!(
        in_utc(&["03:00", "02:30", "02:00", "02:30", "02:00", "01:30"]),
        "23:30=6 00:00=5 00:30=4 01:00=3 01:30=2 02:00=1"
    );
    assert_eq!(
        in_utc(&["01:00", "02:00", "02:00", "03:00"]),
        "23:00=1 00:00=2 01:00=3 02:00=4"
    );
    assert_eq!(in_utc(&["02:30", "03:00"]), "01:30=1 02:00=2");
    assert_eq!(in_utc(&["01:30", "02:00"]), "23:30=1 00:00=2");
}

#[test]
fn rows_sorted_by_local_time_hide_the_repeated_hour() {
    let [early, late] = ["2025-10-26 02:00", "2025-10-26 02:30"];
    table(&[early, early, late, late])
        .run("trace show t.csv --timezone Europe/Berlin")
        .says(0, &["repeat the hour"]);
}

#[test]
fn a_two_digit_year_is_not_guessed_in_silence() {
    let one_day = ["26-01-05 10:00", "26-01-05 10:01"];
    table(&one_day).run("trace show t.csv").says(
        2,
        &["t.csv:2", "year first or last", "--date-order year-first"],
    );
    assert_starts(&one_day, "--date-order year-first", "2026-01-05T10:00:00Z");
    assert_starts(&one_day, "--date-order day-first", "2005-01-26T10:00:00Z");
    assert_starts(
        &["26-01-05 23:59", "26-01-06 00:00"],
        "",
        "2026-01-05T23:59:00Z",
    );
    assert_starts(
        &["25-01-26 23:59", "26-01-26 00:00"],
        "",
        "2026-01-25T23:59:00Z",
    );
    table(&["25/01/26 10:00", "25/01/26 10:01"])
        .run("trace show t.csv")
        .says(0, &["2026-01-25", "could have the year first"]);
}

#[test]
fn compact_digits_are_not_taken_for_seconds() {
    for times in [
        ["20260105", "20260106"],
        ["2026010500", "2026010501"],
        ["2601050000", "2601050001"],
    ] {
        table(&times)
            .run("trace show t.csv")
            .says(2, &["t.csv:2", "2026-01-05", "--time-unit compact-date"]);
        assert_starts(&times, "--time-unit compact-date", "2026-01-05T00:00:00Z");
    }
    assert_starts(
        &["2026010500"],
        "--time-unit seconds",
        "2034-03-15T04:41:40Z",
    );
    assert_starts(
        &["20260105100000", "20260105100015"],
        "",
        "2026-01-05T10:00:00Z",
    );
}
