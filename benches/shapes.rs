//! One sweep for each shape of workload that takes a path of its own through the fast engine.
//! Throughput is in the controller's decisions, on one thread.

use std::path::Path;

use criterion::{Criterion, SamplingMode, Throughput, criterion_main};
use hpasim::{Scenario, Score};

const SHAPES: [&str; 4] = ["daily-deploy", "cpu-and-cron", "queue", "knative"];

fn open(shape: &str) -> Scenario {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/shapes");
    Scenario::open(folder.join(format!("{shape}.yaml"))).unwrap()
}

fn sweep(criterion: &mut Criterion) {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1);
    let pool = one_thread.build().unwrap();
    let mut group = criterion.benchmark_group("shapes");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for shape in SHAPES {
        let scenario = open(shape);
        let mut decisions = 0;
        assert_eq!(scenario.replay(|_| decisions += 1), scenario.scores());
        let configurations = scenario.sweep().unwrap().count() as u64;
        group.throughput(Throughput::Elements(decisions * configurations));
        group.bench_function(shape, |bencher| {
            bencher.iter(|| pool.install(|| scenario.sweep().unwrap().count()))
        });
    }
}

/// The same sweep of a week with a few overloads, with and without `serving`.
fn serving(criterion: &mut Criterion) {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1);
    let pool = one_thread.build().unwrap();
    let without = open("week-of-spikes");
    let settings = "{serviceSeconds: 0.1, timeoutSeconds: 5}";
    let with = without.set("serving", settings).unwrap();
    assert!(with.scores().get(Score::FailedShare) > Some(0.0));
    let mut group = criterion.benchmark_group("serving");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (name, scenario) in [("without", without), ("with", with)] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| pool.install(|| scenario.sweep().unwrap().count()))
        });
    }
}

fn tune(criterion: &mut Criterion) {
    let scenario = open("queue");
    let options = hpasim::tune::Options::default();
    let mut group = criterion.benchmark_group("tune");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.bench_function("queue", |bencher| {
        bencher.iter(|| scenario.tune_with(&options).unwrap())
    });
}

criterion::criterion_group!(benches, sweep, serving, tune);
criterion_main!(benches);
