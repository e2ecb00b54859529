//! Exports with an entry for each request, and packed files.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::support::{Fixture, column};

/// One column of what `trace convert` writes, with spaces between the values.
fn converted(contents: impl AsRef<[u8]>, flags: &str, name: &str) -> String {
    let fixture = Fixture::new();
    fixture
        .write("export", contents)
        .run(&format!("trace convert export --out clean.csv {flags}"))
        .says(0, &[]);
    column(&fixture.rows("clean.csv"), name).join(" ")
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn gzip_is_unpacked_to_its_end() {
    let packed = [gzip("time,cpu\n0,1\n"), gzip("60,2\n")].concat();
    assert_eq!(converted(&packed, "", "cpu"), "1 2");
    Fixture::new()
        .write("cut.csv.gz", &packed[..packed.len() - 10])
        .run("trace show cut.csv.gz")
        .says(2, &["cut.csv.gz", "cannot read"]);
}

#[test]
fn the_limit_of_size_is_on_the_unpacked_bytes() {
    let packed = gzip(&" ".repeat(1 << 20)).repeat(300);
    Fixture::new()
        .write("m.yaml", packed)
        .run("lint m.yaml")
        .says(2, &["larger than the limit"]);
}

#[test]
fn k6_json_lines_are_counted() {
    let point = |metric: &str, second: &str| {
        let data = format!(r#"{{"time":"2026-01-05T10:00:{second}+06:00","value":1}}"#);
        format!("{{\"metric\":\"{metric}\",\"type\":\"Point\",\"data\":{data}}}\n")
    };
    let log = [
        r#"{"type":"Metric","data":{"name":"http_reqs"},"metric":"http_reqs"}"#.to_owned() + "\n",
        point("http_reqs", "00.1"),
        point("http_req_duration", "00.1"),
        point("http_reqs", "02.5"),
        point("http_reqs", "00.9"),
    ]
    .concat();
    assert_eq!(converted(&log, "", "http_reqs"), "2 0 1");
    Fixture::new()
        .write("cut.json", &log[..log.len() - 9])
        .run("trace show cut.json")
        .says(2, &["cut.json:5"]);
}

#[test]
fn access_logs_are_counted() {
    let log = r#"starting worker processes
192.0.2.1 - - [05/Jan/2026:10:00:00 +0000] "GET / HTTP/1.1" 200 5
2001:db8::1 - ann [05/Jan/2026:11:00:00 +0100] "GET /a,b HTTP/1.1" 404 - "-" "curl [x]"
[2026-01-05T10:00:02.310Z] "POST /cart HTTP/2" 204 - 154 0
"#;
    for line_end in ["\n", "\r\n", "\r"] {
        let log = log.replace('\n', line_end);
        assert_eq!(converted(log, "", "requests_per_second"), "2 0 1");
    }
    Fixture::new()
        .write("access.log", log)
        .run("trace show access.log")
        .says(0, &["no request in 1 line"]);
}

#[test]
fn rows_of_requests_are_counted_and_summed() {
    let fine = "0.1 0.15 0.7 1.3 1.32 1.4 1.9 4.0 4.05 4.6";
    let whole = "0 0 0 1 1 1 1 4 4 4";
    for times in [fine, whole] {
        let rows: String = times
            .split(' ')
            .map(|time| format!("{time},10\n"))
            .collect();
        let table = format!("time,tokens\n{rows}");
        assert_eq!(converted(&table, "", "requests_per_second"), "3 4 0 0 3");
        assert_eq!(converted(&table, "", "tokens"), "30 40 0 0 30");
    }
    for table in ["time,path\n0,/\n0,/a\n2,/\n", "timestamp\n0\n0\n2\n"] {
        assert_eq!(converted(table, "", "requests_per_second"), "2 0 1");
    }
}

#[test]
fn steady_samples_are_not_requests_unless_the_user_says_so() {
    let rows: String = (0..12).map(|row| format!("{},7\n", row / 4)).collect();
    let table = format!("time,depth\n{rows}");
    assert_eq!(converted(&table, "", "depth"), "7 7 7");
    assert_eq!(converted(&table, "--rows requests", "depth"), "28 28 28");

    let rows = [0, 7, 30, 31, 90].map(|time| format!("{time},a,1\n{time},b,2\n"));
    let by_pod = format!("time,pod,usage\n{}", rows.concat());
    assert_eq!(converted(by_pod, "", "b usage"), "2 2 2 2 2");
}
